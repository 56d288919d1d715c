// What a plan will allocate, known before it does.
#pragma once

#include "model/plan.hpp"

namespace cldyno {

struct Footprint {
  double device_bytes = 0;
  double host_bytes = 0;  // at the peak, with the reference's arrays
};

Footprint footprint(const Device& device, const Plan& plan);
// Says what is needed and what there is.
void check_memory(const Device& device, const Plan& plan);

}  // namespace cldyno
