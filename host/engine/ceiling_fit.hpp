// Holding a step's flops and traffic against the ceilings.
#pragma once

#include "model/analysis.hpp"
#include "model/peaks.hpp"

namespace cldyno {

// Fills in all that follows from the levels' bytes and the flops.
void place_on_roofline(Roofline& roofline, double step_seconds, const Peaks& peaks);

}  // namespace cldyno
