// What follows for a report from the ceilings that are known.
#pragma once

#include "engine/expansion.hpp"

namespace cldyno {

// Each measured row's roofline, its share of the limit and its advice; and the bandwidth over time.
// The results are those of the first rows, in order.
void add_rooflines(const std::vector<Row>& rows, Report& report);

}  // namespace cldyno
