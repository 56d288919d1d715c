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
  if (execution.plan().reference.empty() ||
      execution.plan().verifications.front().steps <= fewest_steps ||
      configuration.workload->verify.steps || configuration.verify == VerifyMode::all)
    return;
  Plan plan = execution.plan();
  VerificationRun& run = plan.verifications.front();
  const auto outcome = session.attempt(
      execution, FurtherJob{execution.runnable_plan(), {run.kind, 1, run.buffers}, Question::pace});
  const double fitting = most_seconds / std::max(outcome.reference_seconds, 1e-9);
  if (!execution.survives(outcome) || fitting >= static_cast<double>(run.steps)) return;
  run.steps = std::max(fewest_steps, static_cast<std::int64_t>(fitting));
  execution.replan(std::move(plan));
}

// NumPy overflows silently. Returns whether the kernel agrees with what the function gives in wider
// types, and then takes that as the expected result.
bool beats_function(Session& session, Execution& execution) {
  if (execution.configuration().workload->verify.function.empty()) return false;
  Plan plan = execution.plan();
  try {
    const auto wider = expecting_function(session, execution, plan.verifications.front(), true);
    if (!wider) return false;
    VerifyJob job{execution.runnable_plan()};
    job.plan.saves.clear();
    plan.verifications.front() = job.plan.verifications.front() = *wider;
    if (session.attempt(execution, job).status != Status::ok) return false;
  } catch (const Error& error) {
    if (error.code() != Exit::usage) throw;
    return false;  // the wider result does not fit the output
  }
  execution.replan(std::move(plan));
  return true;
}

}  // namespace

std::optional<VerificationRun> expecting_function(Session& session, const Execution& execution,
                                                  VerificationRun run, bool wider) {
  auto given = run.buffers;
  for (Buffer& buffer : given) {
    buffer.layout = buffer.layout.without_margin();
    if (!wider || !buffer.record.empty() || buffer.format) continue;
    if (buffer.type.scalar == Scalar::f32) buffer = converted_to(buffer, Scalar::f64);
    if (buffer.type.scalar == Scalar::i32) buffer = converted_to(buffer, Scalar::i64);
  }
  const Configuration& configuration = execution.configuration();
  const Bindings files = session.timed("reference", [&] {
    return function_outputs(*configuration.workload, execution.plan(), given, true,
                            session.function_outputs)
        .files;
  });
  if (files.empty()) return std::nullopt;
  Scope scope = execution.prepared().symbols.scope;
  Notices repeated;
  run.expected.clear();
  return expecting(std::move(run), files, configuration, execution.plan(), scope, repeated);
}

void verify(Session& session, Execution& execution, bool repeats) {
  if (execution.alive()) limit_steps(session, execution);
  if (!execution.alive()) return;
  auto outcome = session.attempt(execution, VerifyJob{execution.runnable_plan(), repeats});
  execution.verified = static_cast<const VerifyResult&>(outcome);
  if (outcome.status == Status::wrong && !outcome.error_summaries.empty() &&
      outcome.error_summaries.back().first_mismatch && beats_function(session, execution)) {
    outcome.status = Status::unverified;
    outcome.message +=
        "; the reference overflows or rounds there, and agrees if it computes in 64 bits";
  }
  if (!execution.survives(outcome)) return;
  if (execution.configuration().verify == VerifyMode::off)
    outcome.message = "the output was not checked, because of --verify off";
  execution.pass(outcome.status, outcome.message, outcome.compute_units);
}

}  // namespace cldyno
