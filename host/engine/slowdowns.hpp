// `compare --fail-on-slowdown`: each configuration is compared with the first one of its problem
// and device, with which it was interleaved.
#pragma once

#include "engine/execution.hpp"

namespace cldyno {

// Returns the pairs to compare, with no figures yet. Their indices are among the executions. It
// throws if there are none.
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
