// `run` and `compare`: build every configuration, verify each, then sample them in turns.
#pragma once

#include "engine/expand/experiment.hpp"
#include "engine/measure/schedule.hpp"
#include "engine/session.hpp"

namespace cldyno {

struct ComparisonOptions {
  Sampling sampling;
  bool limit = false;  // also measure the peak bandwidth, with the workload that [limit] names
  // If this is set, the report's changes say which configurations are slower by more than it.
  std::optional<double> slowdown_threshold;
};

// Where `run` writes its configuration as a workload file, and the comment at the top of it.
struct WorkloadExport {
  std::string path, comment;
};

// The experiment of `run` has one configuration.
Report run_one(Session& session, const Experiment& experiment, const ComparisonOptions& options,
               const std::optional<WorkloadExport>& exported = {});
Report run_comparison(Session& session, const Experiment& experiment,
                      const ComparisonOptions& options);

// The rest are the stages of those two, which the other commands use as well.

struct AroundBuild {
  std::function<void(Session&, const Execution&)> before = [](auto&, auto&) {};
  std::function<void(Session&, Execution&)> after = [](auto&, auto&) {};
};

// Plans and builds the configurations. Equal ones get one execution, and those that `limit` adds
// come last.
std::vector<Execution> ready_executions(Session& session, std::vector<Configuration> configurations,
                                        bool limit, const AroundBuild& around = {});

// Sampling goes on past the usual rounds while `wanted` says so, for at most this long in all.
struct MoreRounds {
  std::function<bool()> wanted;
  double seconds = 0;
};

// Verifies and samples them all. `while_loaded` is called for each after its last sample, before
// the workers end.
void measure_all(
    Session& session, const Experiment& experiment, Sampling sampling,
    std::vector<Execution>& executions, const MoreRounds& more = {},
    const std::function<void(const Execution&)>& while_loaded = [](auto&) {});

// Calls `after_round` after each round. `rounds_done` numbers the rounds across several schedules.
void take_samples(Session& session, const Schedule& schedule, std::int64_t& rounds_done,
                  const std::function<void()>& after_round);

// Returns the exit status of the first result that failed. An unsupported one counts only if all
// are unsupported.
Exit exit_of(const Report& report);

}  // namespace cldyno
