#include "backend/opencl/gpu_cache.hpp"

#include <dlfcn.h>

#include <array>

namespace cldyno {
namespace {

// NVIDIA's OpenCL driver reports the sum of the L1 caches, so the L2 size is read from the CUDA
// driver, which is installed with it.
std::int64_t nvidia_l2_bytes(const std::string& name) {
  void* cuda = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (cuda == nullptr) return 0;
  const auto call = [cuda]<class... Args>(const char* function, Args... args) {
    auto* address = reinterpret_cast<int (*)(Args...)>(::dlsym(cuda, function));
    return address != nullptr && address(args...) == 0;
  };
  constexpr int l2_cache_size = 38;
  if (!call("cuInit", 0U)) return 0;
  for (int ordinal = 0, device = 0; call("cuDeviceGet", &device, ordinal); ++ordinal) {
    std::array<char, 256> found{};
    int bytes = 0;
    if (call("cuDeviceGetName", found.data(), 255, device) && name == found.data() &&
        call("cuDeviceGetAttribute", &bytes, l2_cache_size, device)) {
      return bytes;
    }
  }
  return 0;
}

}  // namespace

std::int64_t gpu_cache_bytes(const cl::Device& handle, const Device& device) {
  if (device.hardware.nvidia) return nvidia_l2_bytes(device.name);
  // A figure as small as this is one compute unit's L1.
  const auto bytes = static_cast<std::int64_t>(handle.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>());
  return bytes > (128 << 10) ? bytes : 0;
}

}  // namespace cldyno
