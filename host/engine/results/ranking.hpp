// Speedups, ties and ranks, and the slowdowns that `compare --fail-on-slowdown` looks for.
#pragma once

#include <vector>

#include "engine/execution.hpp"
#include "engine/results/statistics.hpp"

namespace cldyno {

// Costs are in seconds per item where items are declared, so that sizes compare, and else per step.
// These return the median of each round, and of all samples. The execution must have samples.
Rounds costs_by_round(const Execution& execution);
double overall_cost(const Execution& execution);

// The report's results must be measured already. They are those of the first executions, in order.
void rank_results(const std::vector<Execution>& executions, Report& report);

// Pairs each configuration with the first one of its problem and device. The pairs have no figures
// yet. Their indices are among the executions. It throws if there are none.
std::vector<Change> pair_with_baselines(const std::vector<Execution>& executions);

// A stored winner on one side only can decide a verdict, whatever the change to the kernel is.
Notices unequal_tuning_notices(const std::vector<Execution>& executions,
                               const std::vector<Change>& pairs);

// Returns the pairs whose baseline ran, with their speedups and verdicts.
std::vector<Change> judge_slowdowns(const std::vector<Execution>& executions,
                                    const std::vector<Change>& pairs, double threshold);

// Returns whether more samples could still change a verdict.
bool any_undecided(const std::vector<Change>& changes, double threshold);

}  // namespace cldyno
