#include "engine/rooflines.hpp"

#include <cmath>

#include "engine/ceiling_fit.hpp"
#include "engine/peaks_store.hpp"
#include "support/text.hpp"

namespace cldyno {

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

}  // namespace cldyno
