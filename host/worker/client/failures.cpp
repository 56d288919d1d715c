// Messages about a worker that died or hung, based on the phase that it was in.
#include "worker/client/worker_process.hpp"

#include <sys/wait.h>
#include <cstring>

#include "support/format.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

bool is_launching(WorkerPhase phase) {
  using enum WorkerPhase;
  return contains(
      std::array{warm_up, verification, restore, power, counters, kernel, kernel_and_transfers},
      phase);
}

bool is_building(WorkerPhase phase) {
  return phase == WorkerPhase::build || phase == WorkerPhase::binary;
}

// A job that only builds has no reference and no launches.
Plan plan_of(const Job& job) { return job.plan() != nullptr ? *job.plan() : Plan(); }

}  // namespace

std::string describe_death(int status, WorkerPhase phase, const Job& job) {
  const Plan plan = plan_of(job);
  const std::string when = phase == WorkerPhase::none ? "" : " in the " + name_of(phase) + " phase";
  const bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  if (killed)
    return fmt::format(
        "the worker was killed{}, probably because memory ran out; use smaller sizes", when);
  const Program* program = plan.programs.empty() ? nullptr : plan.programs.data();
  if (job.build() != nullptr && job.build()->program) program = &*job.build()->program;
  if (phase == WorkerPhase::build && program != nullptr && program->route != Route::source) {
    return fmt::format(
        "the driver crashed on loading {}, which is damaged or for another driver; compile it "
        "again here",
        program->path);
  }
  if (!WIFSIGNALED(status)) {
    return fmt::format("the driver ended the worker with status {}{}; see its messages above",
                       WEXITSTATUS(status), when);
  }
  if (WTERMSIG(status) == SIGABRT) {
    return fmt::format(
        "the worker aborted{}; see the driver's messages above, and look for too much local memory "
        "or a write out of bounds",
        when);
  }
  std::string who = is_launching(phase) ? "the kernel" : "the worker";
  if (phase == WorkerPhase::reference && !plan.reference_launches.empty()) {
    return fmt::format(
        "the reference {} crashed ({}) in a launch of {} work-items; if that is not its size, give "
        "it a header with 'global', and if the buffers are too small, give each its count, as in "
        "NAME=random:COUNT",
        plan.reference, ::strsignal(WTERMSIG(status)),
        crossed(plan.reference_launches.front().global));
  }
  if (phase == WorkerPhase::check)
    return fmt::format("the checker crashed ({}); report that as a bug in cldyno, with the kernel",
                       ::strsignal(WTERMSIG(status)));
  if (phase == WorkerPhase::simulation)
    return fmt::format(
        "the kernel crashed in the simulator ({}); look for an index out of bounds, which `cldyno "
        "check` finds, and give each buffer its count, as in NAME=random:COUNT",
        ::strsignal(WTERMSIG(status)));
  if (phase == WorkerPhase::reference) who = "the reference " + plan.reference;
  return fmt::format(
      "{} crashed{} ({}); {}", who, when, ::strsignal(WTERMSIG(status)),
      is_building(phase)
          ? "the driver's compiler is at fault, so try another device"
          : "look for a buffer that needs a larger count, as in NAME=random:COUNT, or for an index "
            "out of bounds. `cldyno check` finds both, or debug with --in-process. If `check` "
            "finds no fault, suspect the driver: on a CPU, the private arrays of a whole "
            "work-group share one stack, so try a smaller --local");
}

std::string describe_timeout(const Heartbeat& last, const Job& job) {
  const Plan plan = plan_of(job);
  const WorkerPhase phase = last.known_phase();
  const std::string limit = format_seconds(job.timeout_seconds());
  if (last.transferring)
    return fmt::format(
        "an allocation or a transfer hung in the {} phase, which is no fault of the kernel's; "
        "check the driver and the device's free memory, or raise --timeout",
        name_of(phase));
  if (is_building(phase))
    return fmt::format("the build took longer than {}; raise --timeout", limit);
  if (phase == WorkerPhase::simulation || phase == WorkerPhase::check)
    return "the kernel did not end in the simulator; look for an endless loop, or raise --timeout";
  if (!is_launching(phase) && phase != WorkerPhase::reference)
    return "the driver hangs at start-up; check its installation";
  if (plan.launch_timeout_seconds != 0 && phase != WorkerPhase::reference)
    return fmt::format(
        "a launch took longer than {}, far more than the best so far, and was stopped",
        format_seconds(plan.launch_timeout_seconds));
  if (phase == WorkerPhase::reference)
    return fmt::format(
        "building or launching the reference {} took longer than {}; look for an endless loop, or "
        "raise --timeout",
        plan.reference, limit);
  // The first launch is the warm-up.
  const bool may_compile = phase == WorkerPhase::warm_up && plan.placement.opencl;
  return fmt::format(
      "a launch took longer than {}; {}look for an endless loop, or raise --timeout. If `cldyno "
      "check` runs the kernel to its end, suspect the driver: some hang on a barrier in a loop "
      "whose length differs between work-items",
      limit,
      may_compile
          ? "the driver may still have been compiling, as some do at the first launch, or else "
          : "");
}

}  // namespace cldyno
