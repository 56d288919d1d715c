#include "features/check/check.hpp"

#include "engine/comparison.hpp"
#include "engine/expand/expansion.hpp"
#include "engine/results/results.hpp"
#include "support/folders.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "toolchain/oclgrind.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

void note_limits(Session& session, const Plan& plan, const Inspection& found) {
  if (!found.races_checked) {
    session.note(
        {fmt::format("races were not looked for, since the buffers are over {}; give smaller sizes",
                     format_bytes(max_raced_bytes))});
  }
  if (std::ranges::any_of(plan.launches, [](const Launch& launch) { return launch.local.empty(); }))
    session.note(
        {"with no local size, each work-item is a work-group of its own; give --local to "
         "check what work-items share"});
}

// Returns the plan with those of its verification runs that the simulator can make within the
// budget.
Plan simulated_runs(Session& session, const Execution& execution, const Inspection& found,
                    double budget_seconds) {
  Plan plan = plan_for_oclgrind(session, execution);
  plan.sources = plan.programs;
  plan.timeout_seconds = std::min(plan.timeout_seconds, std::max(budget_seconds, 10.0));
  for (VerificationRun& run : plan.verifications) {
    if (run.kind == VerificationRun::Kind::run &&
        execution.configuration().verify != VerifyMode::all)
      run.steps = std::min(run.steps, found.steps_checked);
  }
  std::erase_if(plan.verifications, [&](const VerificationRun& run) {
    return !found.part.empty() ||
           (run.steps > found.steps_checked &&
            found.step_seconds * static_cast<double>(run.steps) > budget_seconds);
  });
  return plan;
}

// Verifies a kernel that has no faults in the simulator. If it is right there and not on the
// device, the device's driver is to blame.
void compare_values(Session& session, Execution& execution, const Inspection& found,
                    double budget_seconds) {
  const TemporaryFolder folder;
  const VerifyJob job{simulated_runs(session, execution, found, budget_seconds)};
  const auto launcher = oclgrind_launcher(folder.path("log"),
                                          {.races_checked = false, .uninitialised_checked = false});
  OutcomeOf<VerifyResult> outcome;
  if (!job.plan.verifications.empty())
    outcome = session.attempt(execution, job, "simulation", {.launcher = launcher});
  if (job.plan.verifications.empty() || outcome.status > Status::wrong) {
    return session.note({fmt::format(
        "the values of {} are not compared, since the simulator could not run all that this takes; "
        "give smaller sizes, or a larger --budget",
        execution.description().name())});
  }
  execution.verified.error_summaries = outcome.error_summaries;
  if (outcome.status == Status::wrong)
    return execution.fail(Status::wrong, "in the simulator, " + outcome.message);
  if (outcome.status == Status::ok && found.races_checked) {
    VerifyJob real{execution.runnable_plan()};
    real.plan.verifications = job.plan.verifications;
    const auto on_device = session.attempt(execution, real);
    if (!succeeded(on_device.status) && on_device.status != Status::unsupported) {
      outcome.message = fmt::format(
          "the simulator finds no fault and gets the expected values, but {} does not, so its "
          "driver probably miscompiles the kernel; try another driver, or --build-options "
          "-cl-opt-disable. On the device: {}",
          execution.device().name, on_device.message);
    }
  }
  execution.pass(outcome.status, outcome.message, execution.description().threads);
}

// By default it checks all of a workload's OpenCL kernels, at the sizes of its preset `check`.
void choose_defaults(Experiment& experiment) {
  experiment.default_kernels = KernelChoice::Kind::all;
  const Target target = load_target(experiment);
  for (const auto& [name, kernels] : target.kernels) {
    if (kernels.front().precompiled)
      fail(Exit::usage, "check needs the source, and {} is precompiled; give the .cl file", name);
  }
  if (experiment.kernels.empty() && !is_kernel_file(experiment.target)) {
    std::ranges::copy_if(target.choices, std::back_inserter(experiment.kernels),
                         [&](const KernelChoice& choice) {
                           return target.kernels.at(choice.name).front().is_opencl();
                         });
  }
  if (experiment.devices.empty()) experiment.devices = {DeviceChoice()};
  if (experiment.common.preset.empty() && target.workload->presets.contains("check"))
    experiment.common.preset = "check";
}

}  // namespace

Report run_check(Session& session, Experiment experiment, const CheckOptions& options) {
  choose_defaults(experiment);
  oclgrind_launcher({}, {});  // throws if it is missing
  auto executions = ready_executions(session, expand(session, experiment), false);
  session.release_workers();
  session.stage = "simulating";
  std::vector<Result> results;
  for (Execution& execution : executions) {
    if (!execution.device().is_opencl())
      execution.fail(Status::unsupported,
                     "check runs OpenCL kernels only; choose an OpenCL device");
    const auto found =
        execution.alive() ? inspect(session, execution, options.budget_seconds) : std::nullopt;
    if (found) note_limits(session, execution.plan(), *found);
    if (found && execution.alive() && !execution.plan().verifications.empty())
      compare_values(session, execution, *found, options.budget_seconds);
    results.emplace_back(result_of(execution)).inspection = found;
  }
  session.release_workers();
  Report report = session.report();
  report.kind = Report::Kind::check;
  report.results = results;
  return report;
}

}  // namespace cldyno
