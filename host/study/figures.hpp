// From the rows' samples to the figures of a report.
#pragma once

#include <vector>

#include "model/report.hpp"
#include "study/rows.hpp"

namespace cldyno {

// Sets the report's results and limits, and adds a notice if they are noisy.
void add_results(const std::vector<Row>& rows, Report& report);

}  // namespace cldyno
