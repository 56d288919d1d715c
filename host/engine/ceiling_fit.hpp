// Comparing a step's FLOPs and traffic with the device's ceilings.
#pragma once

#include "model/analysis.hpp"
#include "model/peaks.hpp"

namespace cldyno {

// Fills in the rates, the arithmetic intensities, the bound and the headroom. The roofline must
// have its FLOPs, and the bytes of each level.
void place_on_roofline(Roofline& roofline, double step_seconds, const Peaks& peaks);

}  // namespace cldyno
