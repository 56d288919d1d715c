// The size of a GPU's last-level cache, which OpenCL's own query often gets wrong.
#pragma once

#include "backend/opencl/api.hpp"
#include "model/device.hpp"

namespace cldyno {

// Returns the size in bytes, or 0 if it is not known.
std::int64_t gpu_cache_bytes(const cl::Device& handle, const Device& device);

}  // namespace cldyno
