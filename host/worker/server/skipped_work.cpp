#include "worker/server/skipped_work.hpp"

#include <cmath>

#include "support/text.hpp"

namespace cldyno {

std::vector<std::string> skipped_work_notices(Stepper& stepper, const Job& job,
                                              const Timing& sample) {
  constexpr double beyond_caches = 5;  // warm caches explain a smaller speedup
  constexpr double launch_jitter_seconds = 2e-5;
  constexpr double slowest_step_seconds = 0.1;  // slower ones are not worth repeating
  const Plan& plan = job.plan;
  if (job.steps == 1 || !plan.swap.empty() || plan.placement.end_to_end ||
      sample.kernel > slowest_step_seconds * static_cast<double>(job.steps))
    return {};
  double first = HUGE_VAL;
  double second = HUGE_VAL;
  for (int attempt = 0; attempt < 5; ++attempt) {
    stepper.rewind(plan, plan.buffers, Inputs::Purpose::sample);
    first = std::min(first, stepper.advance(plan, {0, 1}).kernel);
    second = std::min(second, stepper.advance(plan, {1, 1}).kernel);
    if (attempt > 0 && first < beyond_caches * second + launch_jitter_seconds) return {};
  }
  return {fmt::format(
      "the second step is {:.0f} times as fast as the first, so the kernel may skip work whose "
      "result is already in its output; --steps 1 times the first step alone",
      first / second)};
}

}  // namespace cldyno
