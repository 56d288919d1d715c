#include "model/device.hpp"

namespace cldyno {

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
