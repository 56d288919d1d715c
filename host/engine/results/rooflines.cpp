#include "engine/results/rooflines.hpp"

#include <algorithm>
#include <cmath>

#include "engine/stores/peaks_store.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// The bytes are those that the workload declares, or else the compulsory traffic.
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

}  // namespace

std::optional<Peaks> known_peaks(const Execution& execution) {
  // The stored ceilings are of the whole device, or of a given number of its threads.
  if (execution.configuration().partition == Partition::numa) return std::nullopt;
  return stored_peaks(execution.device(), execution.configuration().threads);
}

Roofline declared_roofline(const Execution& execution, const Measurement& measured,
                           const Peaks& peaks) {
  const Work& work = execution.prepared().problem.work;
  const bool from_dram = measured.fits.empty() || execution.configuration().cold_caches;
  Roofline roofline;
  if (work.bytes) roofline.levels.push_back({from_dram ? "DRAM" : measured.fits, *work.bytes});
  roofline.flops = work.flops.value_or(0);
  for (const Buffer& buffer : execution.plan().buffers) {
    if (buffer.on_device && buffer.type.scalar == Scalar::f64) roofline.in_double = true;
  }
  place_on_roofline(roofline, measured.step_seconds, peaks);
  return roofline;
}

void add_declared_roofline(const Execution& execution, const Peaks& peaks, Result& result,
                           Report& report) {
  const auto same = [&](const Peaks& other) {
    return other.device.index == peaks.device.index && other.threads == peaks.threads;
  };
  if (std::ranges::none_of(report.peaks, same)) report.peaks.push_back(peaks);
  if (!result.measurement || result.measurement->step_seconds <= 0) return;
  Measurement& measured = *result.measurement;
  const Roofline roofline = declared_roofline(execution, measured, peaks);
  const bool uses_ceilings = roofline.headroom || result.analysis;
  if (peaks.busy && uses_ceilings && !contains(report.notices, busy_ceilings_notice(peaks)))
    report.notices.push_back(busy_ceilings_notice(peaks));
  if (!roofline.headroom) return;
  result.roofline = roofline;
  if (measured.fraction_of_peak) return;
  measured.fraction_of_peak = 1 / *roofline.headroom;
  measured.limit = roofline.bound;
}

std::string busy_ceilings_notice(const Peaks& peaks) {
  return fmt::format(
      "the ceilings of {} were measured while other programs ran, so they may be too low; run "
      "`cldyno peaks` when the machine is idle",
      peaks.device.name);
}

void warn_of_impossible_rates(Report& report) {
  // A cache that holds part of the working set, or a ceiling from a busy moment, explains less.
  constexpr double far_above = 2.5;
  const auto fraction = [](const Result& result) {
    return result.measurement ? result.measurement->fraction_of_peak.value_or(0) : 0;
  };
  const auto worst = std::ranges::max_element(report.results, {}, fraction);
  if (worst == report.results.end() || fraction(*worst) < far_above) return;
  report.notices.push_back(fmt::format(
      "the rate of {} is {:.1f} times the device's ceiling, which is impossible; check that it "
      "does all its work in every step, and that the declared bytes and FLOPs are right",
      worst->name(), fraction(*worst)));
}

void place_on_roofline(Roofline& roofline, double step_seconds, const Peaks& peaks) {
  roofline.above_roof.clear();
  double largest = 0;
  const auto note = [&](const std::string& name, double fraction) {
    if (fraction > largest) roofline.bound = name;
    largest = std::max(largest, fraction);
    if (fraction > 1) roofline.above_roof.push_back(name);
    return fraction;
  };
  for (Level& level : roofline.levels) {
    level.bytes_per_second = level.bytes / step_seconds;
    if (level.bytes > 0 && roofline.flops > 0)
      level.arithmetic_intensity = roofline.flops / level.bytes;
    level.ceiling = ceiling(peaks.bytes_per_second, level.name);
    if (level.ceiling) level.fraction = note(level.name, level.bytes_per_second / *level.ceiling);
  }
  roofline.flops_per_second = roofline.flops / step_seconds;
  for (const char* kind : {"vector_", "fma_"})
    roofline.compute_ceiling = std::max(
        roofline.compute_ceiling, ceiling(peaks.flops_per_second, kind + roofline.precision()));
  if (roofline.compute_ceiling && roofline.flops > 0)
    roofline.compute_fraction =
        note("compute", roofline.flops_per_second / *roofline.compute_ceiling);
  if (largest > 0) roofline.headroom = 1 / largest;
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

}  // namespace cldyno
