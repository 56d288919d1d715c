// Speedups, ties and ranks.
#pragma once

#include <vector>

#include "engine/execution.hpp"
#include "engine/ratio.hpp"
#include "model/report.hpp"

namespace cldyno {

// Costs are in seconds per item where items are declared, so that sizes compare, and else per step.
// These return the median of each round, and of all samples. The execution must have samples.
Rounds costs_by_round(const Execution& execution);
double overall_cost(const Execution& execution);

// The report's results must be measured already. They are those of the first executions, in order.
void rank_results(const std::vector<Execution>& executions, Report& report);

}  // namespace cldyno
