// The runs that verify a plan, and what they are held against.
#pragma once

#include "spec/resolve.hpp"

namespace cldyno {

// Once it is known which buffers go to the device.
void plan_verification(const Workload& workload, const Setup& setup, Draft& draft);

}  // namespace cldyno
