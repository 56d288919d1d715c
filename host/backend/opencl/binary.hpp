// Taking a built program's code from the driver.
#pragma once

#include "backend/opencl/api.hpp"
#include "model/plan.hpp"

namespace cldyno {

// PoCL answers once for each handle, and gives the same binary from then on.
Binary take_binary(const cl::CommandQueue& queue, const cl::Program& handle,
                   const std::vector<Launch>& launches);

}  // namespace cldyno
