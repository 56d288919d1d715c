// Verifying one execution, before it is timed.
#include "engine/measure/measurements.hpp"

namespace cldyno {
namespace {

// A slow reference takes only the first steps, unless the user has said how many. A late one is
// verified afterwards.
void limit_steps(Session& session, Execution& execution) {
  constexpr double most_seconds = 2;
  constexpr std::int64_t fewest_steps = 3;
  const Configuration& configuration = execution.configuration();
  Plan plan = execution.plan();
  if (plan.reference.empty() || plan.verifications.front().steps <= fewest_steps ||
      configuration.workload->verify.steps || configuration.verify == VerifyMode::all)
    return;
  VerificationRun& run = plan.verifications.front();
  const auto outcome = session.attempt(
      execution, FurtherJob{execution.runnable_plan(), {run.kind, 1, run.buffers}, Question::pace});
  const double fitting = most_seconds / std::max(outcome.reference_seconds, 1e-9);
  if (!execution.survives(outcome) || fitting >= static_cast<double>(run.steps)) return;
  run.steps = std::max(fewest_steps, static_cast<std::int64_t>(fitting));
  execution.replan(std::move(plan));
}

}  // namespace

void verify(Session& session, Execution& execution, bool repeats) {
  if (execution.alive()) limit_steps(session, execution);
  if (!execution.alive()) return;
  auto outcome = session.attempt(execution, VerifyJob{execution.runnable_plan(), repeats});
  execution.verified = static_cast<const VerifyResult&>(outcome);
  if (!execution.survives(outcome)) return;
  if (execution.configuration().verify == VerifyMode::off)
    outcome.message = "the output was not checked, because of --verify off";
  execution.pass(outcome.status, outcome.message, outcome.compute_units);
}

}  // namespace cldyno
