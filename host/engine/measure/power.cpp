// The power that a configuration draws, and whether its device was throttled while it was timed.
#include "engine/measure/measurements.hpp"

#include "engine/results/results.hpp"
#include "engine/results/statistics.hpp"
#include "support/text.hpp"

namespace cldyno {

void measure_draw(Session& session, Execution& execution) {
  constexpr double sustained_seconds = 0.5;
  // Launches that are back to back are at least this far apart, however short the kernel is.
  constexpr double least_step_seconds = 5e-6;
  if (execution.samples.clocks.empty() || execution.is_limit ||
      execution.plan().placement.end_to_end)
    return;
  const auto measured = measurement_of(execution);
  if (!measured) return;
  const SustainJob job{execution.runnable_plan(), execution.device().uuid, measured->steps_timed,
                       std::max(least_step_seconds, measured->step_seconds), sustained_seconds};
  execution.samples.draw = session.attempt(execution, job, "power").draw;
}

std::optional<Power> power_of(const Samples& samples) {
  if (samples.clocks.empty()) return std::nullopt;
  Power power;
  std::vector<double> clocks;
  std::size_t throttled = 0;
  for (const ClockReading& reading : samples.clocks) {
    clocks.push_back(reading.hz);
    if (reading.throttle_reason == Throttle::none) continue;
    ++throttled;
    power.throttle_reason = reading.throttle_reason;
  }
  power.clock_hz = median(clocks);
  // A few throttled samples hardly move the median time.
  power.throttled = 4 * throttled >= clocks.size();
  if (!power.throttled) power.throttle_reason = Throttle::none;
  if (samples.draw) {
    power.watts = samples.draw->watts;
    power.joules_per_step = samples.draw->joules_per_step;
  }
  return power;
}

void warn_of_throttling(Report& report) {
  std::vector<Power> throttled;
  for (const Result& result : report.results) {
    if (result.measurement && result.measurement->power && result.measurement->power->throttled)
      throttled.push_back(*result.measurement->power);
  }
  if (throttled.empty()) return;
  const Power slowest = std::ranges::min(throttled, {}, &Power::clock_hz);
  report.notices.push_back(fmt::format(
      "the GPU was throttled by its {}, to {:.0f} MHz, in the timing of {}; that is the sustained "
      "speed, and fewer --steps or a smaller --budget give that of a burst",
      name_of(slowest.throttle_reason), slowest.clock_hz / 1e6,
      counted(throttled.size(), "configuration")));
}

}  // namespace cldyno
