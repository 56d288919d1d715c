#include "engine/verifying.hpp"

#include "engine/integer_probe.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// The values may be the lengths of loops, so the probe may take far too long.
double probe_timeout_seconds(const Execution& execution) {
  return std::min(execution.plan().timeout_seconds,
                  3 + 20 * execution.verification.first_launch_seconds);
}

void probe_integers(Session& session, Execution& execution) {
  const IntegerProbe probe = plan_integer_probe(session, execution);
  session.note(probe.notices);
  if (probe.inputs.empty()) return;
  Job job{Job::Kind::verify, execution.runnable_plan()};
  job.plan.buffers = probe.buffers;
  job.plan.checks = {{Check::Kind::integers, 1, with_margins(probe.buffers)}};
  job.plan.timeout_seconds = probe_timeout_seconds(execution);
  job.plan.launch_timeout_seconds = 0;
  Outcome outcome;
  try {
    outcome = session.attempt(execution, job);
  } catch (const Error& error) {
    if (error.code() != Exit::usage) throw;
    session.release_workers();  // the reference wrote out of bounds
    outcome.status = Status::crashed;
  }
  const bool differs = !outcome.verdicts.empty() && outcome.verdicts.back().first_mismatch;
  if (!succeeded(outcome.status) && !differs) {
    return session.note({fmt::format(
        "{} got only small values, since a run with negative and large ones did not finish",
        join(probe.inputs))});
  }
  append(execution.verification.verdicts, outcome.verdicts);
  if (!differs) return;
  execution.fail(
      Status::wrong,
      fmt::format("{}; if the kernel need not handle such values, give the range that it "
                  "must, as in '{}=random(0,128)'",
                  outcome.message, probe.inputs.front()));
}

}  // namespace

Job verification_job(const Plan& plan, bool repeats) {
  Job job{Job::Kind::verify, plan};
  job.repeat_seconds = repeats ? 2 : 0;
  job.max_repeats = 100;
  return job;
}

void verify(Session& session, Execution& execution, bool repeats) {
  if (!execution.alive()) return;
  Outcome outcome = session.perform(execution, verification_job({}, repeats));
  execution.verification = {outcome.verdicts, outcome.first_launch_seconds, outcome.step_seconds};
  if (!execution.alive()) return;
  if (execution.configuration().verify == VerifyMode::off)
    outcome.message = "the output was not checked, because of --verify off";
  execution.pass(outcome);
  probe_integers(session, execution);
}

}  // namespace cldyno
