// What a plan will allocate, known before it does.
#pragma once

#include "model/plan.hpp"

namespace cldyno {

struct Footprint {
  double device_bytes = 0;
  double host_bytes = 0;  // at the peak, with the reference's arrays
};

Footprint footprint(const Device& device, const Plan& plan);
// Throws if the plan needs more memory than the device has, or than `host_bytes`.
void check_memory(const Device& device, const Plan& plan, double host_bytes);

}  // namespace cldyno
