// The runs that verify a plan, and what they are held against.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

// Once it is known which buffers go to the device.
void plan_verification(const Workload& workload, const Configuration& setup, Draft& draft);

}  // namespace cldyno
