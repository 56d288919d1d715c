// The OpenCL back end's interface to the rest of the program.
#pragma once

#include <memory>

#include "model/device.hpp"
#include "model/executor.hpp"

namespace cldyno {

// Lists the OpenCL devices. A CPU device's caches are left empty, because drivers disagree on what
// they report.
Inventory opencl_devices();

std::unique_ptr<Executor> make_opencl_executor(const Placement& placement);

}  // namespace cldyno
