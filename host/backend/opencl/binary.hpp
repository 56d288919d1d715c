// Getting a built program's binary from the driver.
#pragma once

#include "backend/opencl/api.hpp"
#include "model/plan.hpp"

namespace cldyno {

// Returns the program's binary. On PoCL it includes the code for the work-group sizes of
// `launches`. PoCL creates the binary once per handle, and returns the same one from then on.
Binary take_binary(const cl::CommandQueue& queue, const cl::Program& handle,
                   const std::vector<Launch>& launches);

}  // namespace cldyno
