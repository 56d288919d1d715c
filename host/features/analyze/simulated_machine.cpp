#include "features/analyze/simulated_machine.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::vector<Cache> assumed_caches(const Device& device, bool is_gpu) {
  const std::int64_t units = device.compute_units;
  if (!is_gpu)
    return device.caches.empty()
               ? std::vector<Cache>{{"L1", units << 15, units}, {"L2", units << 20, units}}
               : device.caches;
  return {{"L1", device.hardware.l1_bytes_per_unit * units, units},
          device.caches.empty() ? Cache{"L2", 2 << 20} : device.caches.back()};
}

void resize_caches(const CacheSizes& sizes, bool is_gpu, std::vector<Cache>& caches) {
  for (const auto& [name, bytes] : sizes) {
    if (is_gpu && (name == "L3" || bytes == 0))
      fail(Exit::usage,
           "--simulate-caches: the model of a GPU has L1 and L2; give sizes for those");
    Cache* cache = find_named(caches, name);
    if (cache == nullptr) cache = &caches.emplace_back(Cache{name});
    cache->bytes = bytes * cache->instances;
  }
  std::erase_if(caches, [](const Cache& cache) { return cache.bytes == 0; });
}

void choose_residency(const Description& description, Analysis& analysis) {
  const HardwareTraits& hardware = description.device.hardware;
  const std::int64_t items = description.local.empty()
                                 ? std::min<std::int64_t>(256, count_of(description.global))
                                 : count_of(description.local);
  std::int64_t groups = std::min<std::int64_t>(32, hardware.work_items_per_unit / items);
  if (analysis.code && analysis.code->registers.value_or(0) > 0)
    groups = std::min(groups,
                      hardware.registers_per_unit / (items * analysis.code->registers.value_or(1)));
  const std::int64_t local_room =
      description.device.local_memory_bytes * hardware.local_memory_multiple;
  if (analysis.code && analysis.code->local_memory_bytes.value_or(0) > 0)
    groups = std::min(groups, local_room / analysis.code->local_memory_bytes.value_or(1));
  SimulatedMachine& machine = analysis.machine;
  machine.groups_per_unit = std::max<std::int64_t>(1, groups);
  analysis.occupancy =
      static_cast<double>(
          std::min(count_of(description.global), machine.units * machine.groups_per_unit * items)) /
      static_cast<double>(machine.units * hardware.work_items_per_unit);
}

}  // namespace

void choose_machine(const Description& description, const CacheSizes& sizes, Analysis& analysis) {
  const Device& device = description.device;
  const bool is_gpu = device.is_opencl() && device.type != DeviceType::cpu;
  SimulatedMachine& machine = analysis.machine;
  machine.caches = assumed_caches(device, is_gpu);
  resize_caches(sizes, is_gpu, machine.caches);
  analysis.uses_device_caches = sizes.empty();
  machine.units = description.threads;
  machine.cold = description.cold_caches;
  analysis.order = device.is_opencl() ? "each core takes a contiguous run of work-groups, x "
                                        "fastest, and a work-group's work-items run in turn"
                                      : "the threads share the loops as the kernel says";
  if (!is_gpu) return;
  machine.warp = device.hardware.warp_size;
  choose_residency(description, analysis);
  analysis.order = fmt::format(
      "a model of a GPU: work-groups start in order, x fastest, {} at once on each compute unit, "
      "in warps "
      "of {}",
      machine.groups_per_unit, machine.warp);
}

}  // namespace cldyno
