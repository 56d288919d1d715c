#include "backend/opencl/partition.hpp"

#include <array>

#include "support/text.hpp"

namespace cldyno {

cl::Device placed_device(const Placement& placement) {
  if (placement.device >= std::ssize(opencl_handles())) {
    fail(Exit::device, "device {} has disappeared; see `cldyno devices`", placement.device);
  }
  cl::Device whole = opencl_handles()[static_cast<std::size_t>(placement.device)];
  if (placement.partition == Partition::none) return whole;
  std::array<cl_device_partition_property, 4> request{CL_DEVICE_PARTITION_EQUALLY,
                                                      placement.threads};
  if (placement.partition == Partition::counts) request[0] = CL_DEVICE_PARTITION_BY_COUNTS;
  if (placement.partition == Partition::numa)
    request = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA};
  // The sub-devices live as long as the worker, whether or not the driver retains them.
  static auto& parts = *new std::vector<cl::Device>;
  try {
    whole.createSubDevices(request.data(), &parts);
  } catch (const cl::Error& error) {
    fail(Exit::device, "{} refuses to be split {} ({}); leave out --threads and --partition",
         trimmed(whole.getInfo<CL_DEVICE_NAME>()),
         placement.partition == Partition::numa
             ? "by NUMA domain, as drivers do on a machine with only one domain"
             : fmt::format("into sub-devices of {} compute units", placement.threads),
         describe(error));
  }
  return parts.front();
}

}  // namespace cldyno
