#include "backend/opencl/gpu_queries.hpp"

#include <algorithm>
#include <array>

#include "backend/nvidia/cuda_driver.hpp"
#include "backend/opencl/vendors.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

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
       number(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL), number(CL_DEVICE_NUM_THREADS_PER_EU_INTEL),
       static_cast<std::int64_t>(
           vendor_answer<std::array<std::size_t, 8>>(handle, CL_DEVICE_SUB_GROUP_SIZES_INTEL)[0])},
      device);
  if (!device.hardware.nvidia) return;
  // NVIDIA's OpenCL driver reports the sum of the L1 caches as its cache size.
  if (const std::int64_t l2 = cuda_l2_bytes(device.name); l2 != 0) device.caches = {{"L2", l2}};
  const auto uuid = vendor_answer<Uuid>(handle, CL_DEVICE_UUID_KHR);
  if (std::ranges::any_of(uuid, [](auto byte) { return byte != 0; })) device.uuid = uuid_text(uuid);
}

}  // namespace cldyno
