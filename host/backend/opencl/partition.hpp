// Device fission: a part of a device's compute units as a device of its own.
#pragma once

#include "backend/opencl/api.hpp"
#include "model/plan.hpp"

namespace cldyno {

// Returns the whole device, or the sub-device that the placement asks for.
cl::Device placed_device(const Placement& placement);

}  // namespace cldyno
