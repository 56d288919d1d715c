#include "backend/opencl/gpu_queries.hpp"

#include <dlfcn.h>

#include <array>

#include "backend/opencl/vendors.hpp"
#include "support/text.hpp"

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

// A driver rejects another vendor's query, which leaves the answer zero.
template <class T>
T vendor_answer(const cl::Device& handle, cl_device_info query) {
  T answer{};
  return ::clGetDeviceInfo(handle(), query, sizeof answer, &answer, nullptr) == CL_SUCCESS ? answer
                                                                                           : T{};
}

}  // namespace

void describe_gpu(const cl::Device& handle, Device& device) {
  const auto number = [&](cl_device_info query) { return vendor_answer<cl_uint>(handle, query); };
  device.board =
      trimmed(vendor_answer<std::array<char, 256>>(handle, CL_DEVICE_BOARD_NAME_AMD).data());
  // A figure as small as this is one compute unit's L1.
  const auto bytes = static_cast<std::int64_t>(handle.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>());
  if (bytes > (128 << 10)) device.caches = {{"L2", bytes}};
  set_hardware(
      {number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV), number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV),
       number(CL_DEVICE_WAVEFRONT_WIDTH_AMD),
       static_cast<std::int64_t>(
           vendor_answer<std::size_t>(handle, CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD)),
       number(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL), number(CL_DEVICE_NUM_THREADS_PER_EU_INTEL)},
      device);
  if (const std::int64_t l2 = device.hardware.nvidia ? nvidia_l2_bytes(device.name) : 0; l2 != 0)
    device.caches = {{"L2", l2}};
}

}  // namespace cldyno
