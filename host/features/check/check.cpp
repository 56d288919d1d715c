#include "features/check/check.hpp"

#include "engine/build/building.hpp"
#include "engine/comparison.hpp"
#include "engine/expand/device_choice.hpp"
#include "engine/expand/expansion.hpp"
#include "engine/measure/fault_finding.hpp"
#include "engine/results/results.hpp"
#include "source/program_code.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

// A launch may go on for this long, whatever the budget.
constexpr double least_launch_seconds = 3;

void note_limits(Session& session, const Plan& plan) {
  for (const Launch& launch : plan.launches) {
    if (launch.local.empty())
      session.note({fmt::format(
          "{} has no local size, so it is checked with work-groups of {}; --local sets another",
          launch.entry, crossed(likely_local_size(launch)))});
  }
}

// Returns the plan with those of its verification runs that the simulator can make in time. The
// reference is taken to be as slow as the kernel.
Plan simulated_runs(Plan plan, VerifyMode mode, const Inspection& found, double seconds) {
  plan.sources = plan.programs;
  plan.timeout_seconds = std::min(plan.timeout_seconds, std::max(seconds, least_launch_seconds));
  for (VerificationRun& run : plan.verifications) {
    if (run.kind == VerificationRun::Kind::run && mode != VerifyMode::all)
      run.steps = std::min(run.steps, found.steps_checked);
  }
  std::erase_if(plan.verifications, [&](const VerificationRun& run) {
    seconds -= found.step_seconds * static_cast<double>(run.steps);
    return !found.part.empty() || seconds < 0;
  });
  return plan;
}

// Verifies a kernel that has no faults in the simulator. If it is right there and not on the
// device, the device's driver is to blame.
void compare_values(Session& session, Execution& execution, const VerifyJob& job) {
  OutcomeOf<VerifyResult> outcome;
  if (!job.plan.verifications.empty()) outcome = session.attempt(execution, job, "simulation");
  if (job.plan.verifications.empty() || outcome.status > Status::wrong) {
    const bool lacks_time = job.plan.verifications.empty() || outcome.status == Status::timed_out;
    return session.note({fmt::format(
        "the values of {} are not compared, since the simulator could not run all that this takes; "
        "{}",
        execution.description().name(),
        lacks_time ? "give smaller sizes, or a larger --budget" : outcome.message)});
  }
  execution.verified.error_summaries = outcome.error_summaries;
  const bool has_device = !execution.plan().placement.simulated;
  VerifyJob real{execution.runnable_plan()};
  real.plan.verifications = job.plan.verifications;
  const auto on_device = has_device && outcome.status != Status::unverified
                             ? session.attempt(execution, real)
                             : outcome;
  if (outcome.status == Status::wrong && on_device.status != Status::ok)
    return execution.fail(Status::wrong, "in the simulator, " + outcome.message);
  if (outcome.status == Status::wrong) {
    outcome.status = Status::unverified;
    outcome.message = fmt::format(
        "{} gets the expected values, but they depend on its rounding or on the order of its "
        "work-items; in the simulator, {}",
        execution.device().name, outcome.message);
  } else if (!succeeded(on_device.status) && on_device.status != Status::unsupported) {
    outcome.message = fmt::format(
        "the simulator finds no fault and gets the expected values, but {} does not, so {}. On the "
        "device: {}",
        execution.device().name,
        ProgramCode(job.plan.programs.front()).has_word_with("atom")
            ? "they may depend on the order of atomics"
            : "its driver probably miscompiles the kernel; try another driver, or "
              "--build-options -cl-opt-disable",
        on_device.message);
  }
  execution.pass(outcome.status, outcome.message, execution.description().threads);
}

void inspect(Session& session, Execution& execution, double budget_seconds) {
  const CheckJob job{plan_for_checker(session, execution), budget_seconds};
  session.release_workers();  // a driver's compiler holds much memory
  const auto outcome = attempt_check(session, execution, job, "simulation");
  if (!succeeded(outcome.status))
    return execution.fail(outcome.status, "it cannot be checked: " + outcome.message);
  const Inspection& found = outcome.inspection;
  if (found.groups_checked == 0 && found.faults.empty())
    return execution.fail(Status::timed_out,
                          "no work-group ended in the simulator; give a larger --budget or smaller "
                          "sizes, or look for an endless loop");
  execution.inspection = found;
  note_limits(session, job.plan);
  if (!found.faults.empty())
    return execution.fail(Status::wrong, counted(found.faults.size(), "fault") + " found");
  const double left =
      budget_seconds - found.step_seconds * static_cast<double>(found.steps_checked);
  if (!job.plan.verifications.empty())
    compare_values(session, execution,
                   {simulated_runs(job.plan, execution.configuration().verify, found, left)});
}

// A kernel that the default device cannot take may be meant for another.
void try_without_device(Session& session, Execution& execution) {
  if (execution.status() != Status::unsupported && execution.status() != Status::build_failed)
    return;
  Configuration configuration = execution.configuration();
  configuration.device = simulator_device();
  Execution other = begin_execution(session, configuration);
  other.place = execution.place;
  make_ready(session, other);
  if (!other.alive()) return;
  session.note({fmt::format("{} is checked without a device, since it does not run on {}: {}",
                            execution.description().name(), execution.device().name,
                            lines_of(execution.message()).front())});
  execution = std::move(other);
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
  if (experiment.common.preset.empty() && target.workload->presets.contains("check"))
    experiment.common.preset = "check";
}

}  // namespace

Report run_check(Session& session, Experiment experiment, const CheckOptions& options) {
  choose_defaults(experiment);
  find_clang("check");
  const bool is_default = experiment.devices.empty();
  std::optional<Device> device;
  if (is_default) {
    device = choose_device(session.timed("start-up", [&] { return session.runner.devices(); }), {});
    if (!device->is_opencl()) device = simulator_device();
  }
  auto executions = ready_executions(session, expand(session, experiment, device), false,
                                     {prepare_thorough_check});
  session.stage = "simulating";
  std::vector<Result> results;
  for (Execution& execution : executions) {
    if (is_default && !execution.plan().placement.simulated) try_without_device(session, execution);
    if (!execution.device().is_opencl())
      execution.fail(Status::unsupported,
                     "check runs OpenCL kernels only; choose an OpenCL device");
    if (execution.alive()) inspect(session, execution, options.budget_seconds);
    results.push_back(result_of(execution));
  }
  session.release_workers();
  Report report = session.report();
  report.kind = Report::Kind::check;
  report.results = results;
  return report;
}

}  // namespace cldyno
