// Speedups, ties and ranks.
#pragma once

#include <vector>

#include "engine/execution.hpp"
#include "model/report.hpp"

namespace cldyno {

// The report's results must be measured already. They are those of the first executions, in order.
void rank_results(const std::vector<Execution>& executions, Report& report);

}  // namespace cldyno
