// What a worker can be asked to do. A job carries all that it needs, so that a new worker can take
// over after any failure.
#pragma once

#include "model/outcome.hpp"

namespace cldyno {

// Opens the device, and builds the program if there is one.
struct BuildJob {
  using Result = BuildResult;
  Placement placement;
  std::optional<Program> program{};
  double timeout_seconds = 60;
};

// Builds the program, and returns its binary, ready for these launches.
struct CompileJob {
  using Result = CompileResult;
  BuildJob build;
  std::vector<Launch> launches{};
};

// Builds the plan, and runs some steps with nothing verified.
struct StartJob {
  using Result = StartResult;
  Plan plan;
  std::int64_t steps = 1;
};

// Launches once, and makes the plan's verification runs.
struct VerifyJob {
  using Result = VerifyResult;
  Plan plan;
  bool repeats = false;  // the kernel must also be right in many more runs
};

// Makes one verification run besides the plan's own.
struct FurtherJob {
  using Result = FurtherResult;
  Plan plan;
  VerificationRun run;
  Question question = Question::agreement;
};

// Times `steps` steps from the initial inputs.
struct SampleJob {
  using Result = SampleResult;
  Plan plan;
  std::int64_t steps = 1;
  bool warm_up = false;       // launch once before the samples
  double repeat_seconds = 0;  // short samples are repeated for this long
  std::int64_t max_repeats = 25;
  bool read_back = false;   // then summarise the outputs, and write the plan's saves
  bool finite = false;      // on read-back, a NaN or an infinity is a wrong result
  std::string card{};       // Device::uuid, if the card's clock is to be read
  double step_seconds = 0;  // a rough time, as in Stage
};

// Repeats `steps` steps for `seconds` with no pause, and measures the card's power.
struct SustainJob {
  using Result = SustainResult;
  Plan plan;
  std::string card;
  std::int64_t steps = 1;
  double step_seconds = 0, seconds = 0;
};

// Reads the card's hardware counters over `steps` steps from the initial inputs.
struct CountJob {
  using Result = CountResult;
  Plan plan;
  std::string card;
  std::int64_t steps = 1;
  double step_seconds = 0;
  std::int64_t warps_per_core = 0;
};

// Runs one step on the host, instrumented, in a worker of its own.
struct TraceJob {
  using Result = TraceResult;
  Plan plan;
  SimulatedMachine machine;
};

// Runs the first steps on the host, under the checker, for about `seconds`.
struct CheckJob {
  using Result = CheckResult;
  Plan plan;
  double seconds = 0;
  bool few_groups = false;     // only the first work-groups and those at the corners are run
  bool only_compiles = false;  // for a later job, so the plan needs only programs and entries
};

// Asks the driver for the size of each launch's sub-groups.
struct SubGroupJob {
  using Result = SubGroupResult;
  Plan plan;
};

struct WorkerSetup {
  // If this is set, a new worker is started for one job, and its driver caches in that folder.
  std::string driver_cache{};
};

struct Job {
  // These return null for a job that has no such part.
  [[nodiscard]] const BuildJob* build() const {
    const auto* compile = std::get_if<CompileJob>(&task);
    return compile != nullptr ? &compile->build : std::get_if<BuildJob>(&task);
  }
  [[nodiscard]] const Plan* plan() const {
    return std::visit(
        [](const auto& own) -> const Plan* {
          if constexpr (requires { own.plan; }) return &own.plan;
          return nullptr;
        },
        task);
  }
  Plan* plan() { return const_cast<Plan*>(std::as_const(*this).plan()); }

  [[nodiscard]] const Placement& placement() const {
    return build() != nullptr ? build()->placement : plan()->placement;
  }
  [[nodiscard]] double timeout_seconds() const {
    return build() != nullptr ? build()->timeout_seconds : plan()->timeout_seconds;
  }

  std::variant<BuildJob, CompileJob, StartJob, VerifyJob, SampleJob, SustainJob, CountJob, TraceJob,
               FurtherJob, CheckJob, SubGroupJob>
      task;
  WorkerSetup worker{};
};

}  // namespace cldyno
