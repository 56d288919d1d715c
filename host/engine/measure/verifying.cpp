// Verifying one execution, before it is timed.
#include "engine/measure/measurements.hpp"

#include "engine/build/dialect.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"
#include "verify/inputs/planned_runs.hpp"

namespace cldyno {
namespace {

// The values may be the lengths of loops, so the probe may take far too long.
double probe_timeout_seconds(const Execution& execution) {
  return std::min(execution.plan().timeout_seconds, 3 + 20 * execution.verified.first.seconds);
}

const DataFlow* flow_of(Session& session, const Execution& execution, const Launch& launch) {
  const Plan& plan = execution.plan();
  const Program program =
      in_device_dialect(session, execution, plan.programs.at(launch.program), Reader::tool);
  if (!session.data_flows.contains(program)) {
    session.data_flows[program] = session.timed(
        "verification", [&] { return trace_data_flow(program, plan.timeout_seconds); });
  }
  const auto& flows = session.data_flows.at(program);
  return flows && flows->contains(launch.entry) ? &flows->at(launch.entry) : nullptr;
}

void probe_integers(Session& session, Execution& execution) {
  const IntegerProbe probe =
      plan_integer_probe(execution.configuration(), execution.plan(),
                         [&](const Launch& launch) { return flow_of(session, execution, launch); });
  session.note(probe.notices);
  if (probe.inputs.empty()) return;
  VerifyJob job{execution.runnable_plan()};
  job.plan.buffers = probe.buffers;
  job.plan.verifications = {{VerificationRun::Kind::integers, 1, with_margins(probe.buffers)}};
  job.plan.timeout_seconds = probe_timeout_seconds(execution);
  job.plan.launch_timeout_seconds = 0;
  OutcomeOf<VerifyResult> outcome;
  try {
    outcome = session.attempt(execution, job);
  } catch (const Error& error) {
    if (error.code() != Exit::usage) throw;
    session.release_workers();  // the reference wrote out of bounds
    outcome.status = Status::crashed;
  }
  const bool differs =
      !outcome.error_summaries.empty() && outcome.error_summaries.back().first_mismatch;
  if (!succeeded(outcome.status) && !differs) {
    return session.note({fmt::format(
        "{} got only small values, since a run with negative and large ones did not finish",
        join(probe.inputs))});
  }
  append(execution.verified.error_summaries, outcome.error_summaries);
  if (!differs) return;
  execution.fail(
      Status::wrong,
      fmt::format("{}; if the kernel need not handle such values, give the range that it "
                  "must, as in '{}=random(0,128)'",
                  outcome.message, probe.inputs.front()));
}

}  // namespace

void verify(Session& session, Execution& execution, bool repeats) {
  if (!execution.alive()) return;
  auto outcome = session.attempt(execution, VerifyJob{execution.runnable_plan(), repeats});
  execution.verified = static_cast<const VerifyResult&>(outcome);
  if (!execution.survives(outcome)) return;
  if (execution.configuration().verify == VerifyMode::off)
    outcome.message = "the output was not checked, because of --verify off";
  execution.pass(outcome.status, outcome.message, outcome.compute_units);
  probe_integers(session, execution);
}

}  // namespace cldyno
