#include "model/device.hpp"

namespace cldyno {

Device simulator_device() {
  Device device;
  device.type = DeviceType::gpu;
  device.simulator = true;
  device.name = "simulator";
  device.platform = own_platform;
  device.memory_bytes = device.max_buffer_bytes = device.constant_memory_bytes = std::int64_t{1}
                                                                                 << 40;
  device.local_memory_bytes = 1 << 20;
  device.view_alignment_bytes = 128;
  device.images = {{1 << 16, 1 << 16}, {1 << 14, 1 << 14, 1 << 14}, 1 << 14, 1 << 30};
  device.max_work_group = 1024;
  device.max_work_items = {1024, 1024, 1024};
  device.features = {"double", "half", "sub-groups", "images", "non-uniform"};
  return device;
}

std::int64_t bytes_in_use(const Cache& cache, const Device& device, std::int64_t threads) {
  const std::int64_t all =
      device.hardware_threads != 0 ? device.hardware_threads : device.compute_units;
  const std::int64_t used = (cache.instances * threads + all - 1) / all;
  return cache.bytes / cache.instances * std::min(used, cache.instances);
}

std::string level_that_holds(std::int64_t bytes, const Device& device, std::int64_t threads) {
  for (const Cache& cache : device.caches) {
    if (bytes <= bytes_in_use(cache, device, threads)) return cache.name;
  }
  return device.caches.empty() ? "" : "DRAM";
}

}  // namespace cldyno
