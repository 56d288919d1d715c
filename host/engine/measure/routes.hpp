// Comparing routes: the start-up latency of each, and the break-even point of a slower one.
#pragma once

#include "engine/expand/experiment.hpp"
#include "engine/measure/schedule.hpp"
#include "engine/session.hpp"

namespace cldyno {

// Measures the start-up latencies, if the experiment compares routes. Each start is in a new
// worker, since a compiler's first build is its slowest. The first of a pair meets an empty driver
// cache, and the second meets what the first left there.
void time_starts(Session& session, const Experiment& experiment, const Sampling& sampling,
                 std::vector<Execution>& executions);

// The report's results must be measured already. They are those of the first executions, in order.
void add_break_even(const std::vector<Execution>& executions, Report& report);

}  // namespace cldyno
