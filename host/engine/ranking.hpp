// Speed-ups, ties and ranks.
#pragma once

#include <vector>

#include "engine/expansion.hpp"
#include "model/report.hpp"

namespace cldyno {

// The report's results are those of the first rows, in order, and are measured already.
void rank_results(const std::vector<Row>& rows, Report& report);

}  // namespace cldyno
