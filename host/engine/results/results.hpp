// From executions to the results of a report.
#pragma once

#include "engine/execution.hpp"

namespace cldyno {

// Returns nothing unless the execution is alive and has samples. The measurement has no rank.
std::optional<Measurement> measurement_of(const Execution& execution);

// Assembles an execution's description, status and measurement.
Result result_of(const Execution& execution);

// Sets the report's results and limits, ranks them, and adds a notice if they are noisy. The
// results are those of the first executions, in order.
void add_results(const std::vector<Execution>& executions, Report& report);

}  // namespace cldyno
