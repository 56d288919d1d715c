#include "planner/placement.hpp"

#include "support/text.hpp"

namespace cldyno {

std::int64_t units_of(const Configuration& configuration) {
  const Device& device = configuration.device;
  if (device.is_opencl() && configuration.partition == Partition::numa) return device.compute_units;
  return device.units_for(configuration.threads);
}

Placement placement_of(const Configuration& configuration) {
  const Device& device = configuration.device;
  if (!device.is_opencl()) return {device.index, false, configuration.threads};
  Placement placement{device.index, true, 0, configuration.partition};
  const std::int64_t units = units_of(configuration);
  if (placement.partition == Partition::none && units != device.compute_units)
    placement.partition = Partition::equally;
  if (placement.partition != Partition::none) placement.threads = units;
  placement.end_to_end = configuration.buffers || configuration.queue;
  placement.mapped = configuration.buffers == BufferMode::mapped;
  placement.out_of_order = configuration.queue == QueueMode::out_of_order;
  return placement;
}

void check_placement(const Device& device, const Placement& placement) {
  if (!device.is_opencl()) return;
  if (placement.partition != Partition::none &&
      !contains(device.features, "partition-" + name_of(placement.partition))) {
    fail(Exit::device,
         "{} offers no sub-devices of the kind '{}'; leave out --threads and --partition",
         device.name, name_of(placement.partition));
  }
  if (placement.threads > device.compute_units) {
    fail(Exit::device, "--threads {} is more than the {} compute units of {}; ask for fewer",
         placement.threads, device.compute_units, device.name);
  }
  if (placement.out_of_order && !contains(device.features, "out-of-order"))
    fail(Exit::device, "{} has no out-of-order queue; use --queue in-order", device.name);
}

// It takes three times the caches' size, since they don't always replace their oldest line.
std::int64_t eviction_bytes(const Device& device) {
  constexpr std::int64_t beyond_most_caches = 256 << 20;
  std::int64_t bytes = 0;
  for (const Cache& cache : device.caches) bytes += 3 * cache.bytes;
  return std::min(bytes != 0 ? bytes : beyond_most_caches, device.max_buffer_bytes);
}

}  // namespace cldyno
