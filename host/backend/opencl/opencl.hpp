// What the rest of the program may ask of OpenCL.
#pragma once

#include <memory>

#include "model/device.hpp"
#include "model/executor.hpp"

namespace cldyno {

// A CPU device's caches are left empty: drivers disagree on what they report.
Inventory opencl_devices();

std::unique_ptr<Executor> make_opencl_executor(const Placement& placement);

}  // namespace cldyno
