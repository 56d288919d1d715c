#include "opencl/partition.hpp"

#include <array>

#include "base/text.hpp"

namespace cldyno {

cl::Device placed_device(const Placement& placement) {
  if (placement.device >= std::ssize(opencl_handles())) {
    fail(Exit::device, "device {} has disappeared; see `cldyno devices`", placement.device);
  }
  cl::Device whole = opencl_handles()[static_cast<std::size_t>(placement.device)];
  if (placement.threads == 0) return whole;
  const std::array<cl_device_partition_property, 3> request{CL_DEVICE_PARTITION_EQUALLY,
                                                            placement.threads, 0};
  // Parts are never released: PoCL 3's threads go on using them.
  static auto& parts = *new std::vector<cl::Device>;
  try {
    whole.createSubDevices(request.data(), &parts);
  } catch (const cl::Error& error) {
    fail(Exit::device, "{} cannot be split into parts of {} ({}); leave out --threads",
         trimmed(whole.getInfo<CL_DEVICE_NAME>()),
         counted(static_cast<std::size_t>(placement.threads), "compute unit"), describe(error));
  }
  return parts.front();
}

}  // namespace cldyno
