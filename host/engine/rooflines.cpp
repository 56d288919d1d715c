#include "engine/rooflines.hpp"

#include <cmath>

#include "engine/ceiling_fit.hpp"
#include "engine/peaks_store.hpp"
#include "features/analyze/advice.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// All that the workload declares moves through the level that holds the working set.
Roofline declared_roofline(const Row& row, const Measurement& measured) {
  Roofline roofline;
  const std::string level = measured.fits.empty() || row.setup.cold_caches ? "DRAM" : measured.fits;
  if (row.draft.work.bytes) roofline.levels.push_back({level, *row.draft.work.bytes});
  roofline.flops = row.draft.work.flops.value_or(0);
  for (const Buffer& buffer : row.draft.plan.buffers) {
    if (buffer.on_device && buffer.type.scalar == Scalar::f64) roofline.precision = "double";
  }
  return roofline;
}

Roofline simulated_roofline(const Trace& trace, const SimulatedMachine& machine) {
  Roofline roofline;
  if (machine.warp != 0 && trace.local_bytes > 0)
    roofline.levels.push_back({"local", trace.local_bytes, Basis::simulated});
  for (std::size_t i = 0; i < trace.flows.size(); ++i) {
    const Flow& flow = trace.flows[i];
    roofline.levels.push_back({i < machine.caches.size() ? machine.caches[i].name : "DRAM",
                               flow.read + flow.written, Basis::simulated, flow});
  }
  roofline.flops = trace.operations.flops;
  roofline.flops_basis = Basis::simulated;
  if (2 * trace.operations.double_flops > trace.operations.flops) roofline.precision = "double";
  return roofline;
}

void warn_above_roof(const Result& result, const Roofline& roofline, Report& report) {
  if (roofline.above_roof.empty() || !result.analysis) return;
  report.notices.push_back(
      fmt::format("{} is above the roof of {}, at {:.0f}% of it; {}", result.name(),
                  join(roofline.above_roof), 100 / roofline.headroom.value_or(1),
                  result.analysis->own_caches
                      ? "the ceilings may be from a slower moment, so run `cldyno peaks` again; or "
                        "the device moves less than the model says"
                      : "with the simulated caches it could not run as fast as it did here"));
}

void warn_of_contention(const Result& result, const Timing& timing, Report& report) {
  if (!result.analysis || !result.analysis->trace || result.analysis->machine.warp != 0) return;
  const double busy = result.analysis->trace->busy_units;
  // In a short sample, waking the threads takes much of the time.
  if (timing.kernel < 0.01 || timing.cores >= 0.7 * busy) return;
  report.notices.push_back(
      fmt::format("{} has work for {:.1f} cores and got {:.1f}, which is no fault of the kernel's; "
                  "measure again when no other program runs",
                  result.name(), busy, timing.cores));
}

void add_roofline(const Row& row, const Peaks& peaks, Result& result, Report& report) {
  if (!result.measurement || result.measurement->step_seconds <= 0) return;
  Measurement& measured = *result.measurement;
  Roofline roofline = declared_roofline(row, measured);
  place_on_roofline(roofline, measured.step_seconds, peaks);
  if (roofline.headroom && !measured.fraction_of_peak) {
    measured.fraction_of_peak = 1 / *roofline.headroom;
    measured.limit = roofline.bound;
  }
  if (result.analysis && result.analysis->trace) {
    roofline = simulated_roofline(*result.analysis->trace, result.analysis->machine);
    place_on_roofline(roofline, measured.step_seconds, peaks);
  }
  if (roofline.headroom || result.analysis) result.roofline = roofline;
  warn_above_roof(result, roofline, report);
  warn_of_contention(result, measured.seconds, report);
  if (result.analysis) result.analysis->findings = advise(result, peaks);
}

// Declared, or else each value once.
std::optional<double> bytes_per_launch(const Result& result, const Span& span) {
  const auto in_step = [&](const Launch& launch) { return launch.when == When::each_step; };
  const auto is_it = [&](const Launch& launch) {
    return in_step(launch) && launch.entry == span.name;
  };
  if (!result.measurement || (std::ranges::none_of(result.launches, is_it) &&
                              (span.name != "commands" || result.placement.end_to_end)))
    return std::nullopt;
  std::int64_t launches = 0;
  bool alike = std::ranges::count_if(result.launches, in_step) == 1;
  for (const Launch& launch : result.launches) {
    launches += in_step(launch) ? count_of(piece_counts(launch)) : 0;
    alike = alike &&
            (launch.piece.empty() || count_of(piece_counts(launch)) == 1 ||
             count_of(piece_counts(launch)) * count_of(launch.piece) == count_of(launch.global));
  }
  // Nothing tells how a step's bytes divide among launches that differ.
  if (!alike && span.name != "commands") return std::nullopt;
  double bytes =
      result.measurement->rates.bytes_per_second.value_or(0) * result.measurement->step_seconds;
  if (bytes == 0 && result.analysis && result.analysis->trace)
    bytes = result.analysis->trace->compulsory_bytes;
  return bytes > 0 ? std::optional(bytes / static_cast<double>(launches * result.chunks))
                   : std::nullopt;
}

void add_bandwidth(Report& report) {
  constexpr int bins = 24;
  double low = HUGE_VAL;
  double high = 0;
  for (Span& span : report.timeline) {
    if (span.track == host_track || span.end <= span.start || !span.result ||
        *span.result >= report.results.size())
      continue;
    const auto bytes = bytes_per_launch(report.results[*span.result], span);
    if (!bytes) continue;
    const double rate = *bytes * static_cast<double>(span.count) / (span.end - span.start);
    span.bytes_per_second = rate;
    low = std::min(low, rate / 1.1);
    high = std::max(high, rate * 1.1);
  }
  if (high == 0) return;
  const auto edge = [&](int bin) {
    return low * std::pow(high / low, static_cast<double>(bin) / bins);
  };
  for (int bin = 0; bin < bins; ++bin) report.bandwidth.push_back({edge(bin), edge(bin + 1)});
  for (const Span& span : report.timeline) {
    if (span.bytes_per_second)
      std::ranges::lower_bound(report.bandwidth, *span.bytes_per_second, {}, &Bin::high)->seconds +=
          span.end - span.start;
  }
}

}  // namespace

void add_rooflines(const std::vector<Row>& rows, Report& report) {
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    const Row& row = rows[i];
    const auto peaks = row.peaks ? row.peaks : stored_peaks(row.setup.device, row.setup.threads);
    if (!peaks || (row.setup.partition == "numa" && !row.peaks)) continue;
    add_roofline(row, *peaks, report.results[i], report);
    const auto same = [&](const Peaks& other) {
      return other.device.index == peaks->device.index && other.threads == peaks->threads;
    };
    if (std::ranges::none_of(report.peaks, same)) report.peaks.push_back(*peaks);
  }
  add_bandwidth(report);
}

}  // namespace cldyno
