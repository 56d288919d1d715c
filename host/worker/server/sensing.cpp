#include "worker/server/sensing.hpp"

#include <cmath>

#include "backend/nvidia/hardware_counters.hpp"
#include "backend/nvidia/power_sensor.hpp"

namespace cldyno {

// Restoring the inputs between the repeats would leave the card idle for much of the time.
std::optional<Draw> sustain_steps(Stepper& stepper, const Job& job) {
  stepper.rewind(job.plan, job.plan.buffers, Inputs::Purpose::sample);
  const double needed = std::ceil(job.repeat_seconds / job.step_seconds);
  Stage stage{0, std::min<std::int64_t>(job.steps, std::llround(needed))};
  stage.repeats = std::llround(std::ceil(needed / static_cast<double>(stage.steps)));
  Timing timing;
  const auto watts =
      PowerSensor(job.card).watts_during([&] { timing = stepper.advance(job.plan, stage); });
  // A kernel that finds its work done from the repeat before is not the one that was timed.
  const double step_seconds = timing.kernel / static_cast<double>(stage.steps * stage.repeats);
  if (!watts || step_seconds < job.step_seconds / 2) return std::nullopt;
  return Draw{*watts, *watts * step_seconds};
}

void count_steps(Stepper& stepper, const Job& job, Outcome& outcome) {
  const auto run = [&] { stepper.advance(job.plan, {0, job.steps}); };
  const auto prepare = [&] {
    stepper.rewind(job.plan, job.plan.buffers, Inputs::Purpose::sample);
    if (job.plan.evict_bytes != 0) stepper.executor.evict_caches(job.plan.evict_bytes);
  };
  // The first launch loads the code, which is not to be counted.
  prepare();
  run();
  const HardwareTraits& hardware = job.tracing.hardware;
  try {
    outcome.counters = count_on_card(
        job.card, {prepare, run, job.steps, job.step_seconds * static_cast<double>(job.steps),
                   hardware.work_items_per_core / hardware.warp_size});
  } catch (const Error& error) {
    if (error.code() != Exit::environment) throw;
    outcome.message = error.what();
  }
}

}  // namespace cldyno
