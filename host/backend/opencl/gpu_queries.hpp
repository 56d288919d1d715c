// Asks a GPU's driver for what core OpenCL cannot tell, or often gets wrong.
#pragma once

#include "backend/opencl/api.hpp"
#include "model/device.hpp"

namespace cldyno {

// Sets the board, the caches and the traits of a device whose other members are known.
void describe_gpu(const cl::Device& handle, Device& device);

}  // namespace cldyno
