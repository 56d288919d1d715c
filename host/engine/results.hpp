// From the rows' samples to the figures of a report.
#pragma once

#include <vector>

#include "engine/expansion.hpp"
#include "model/report.hpp"

namespace cldyno {

// None unless the row is alive and has samples. It has no rank.
std::optional<Measurement> measure_row(const Row& row);

// Sets the report's results and limits, and adds a notice if they are noisy.
void add_results(const std::vector<Row>& rows, Report& report);

}  // namespace cldyno
