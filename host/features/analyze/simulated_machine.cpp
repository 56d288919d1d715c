// The machine that `analyze` simulates for a configuration.
#include "features/analyze/analyze.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::vector<Cache> caches_of(const Device& device, bool is_gpu) {
  const std::int64_t cores = device.cores_for(0);
  if (!is_gpu)
    return device.caches.empty() ? std::vector<Cache>{{"L1", cores << 15, cores, 0, true},
                                                      {"L2", cores << 20, cores, 0, true}}
                                 : device.caches;
  std::vector<Cache> caches{{"L1", device.hardware.l1_bytes_per_core * cores, cores, 0, true}};
  append(caches, device.caches);
  if (caches.size() == 1) caches.push_back({"L2", 2 << 20, 1, 0, true});
  return caches;
}

void resize_caches(const CacheSizes& sizes, bool is_gpu, std::vector<Cache>& caches) {
  for (const auto& [name, bytes] : sizes) {
    if (is_gpu && name != "L3" && bytes == 0)
      fail(Exit::usage,
           "--simulate-caches: the model of a GPU needs L1 and L2; give sizes for those");
    Cache* cache = find_named(caches, name);
    if (cache == nullptr) cache = &caches.emplace_back(Cache{name});
    cache->bytes = bytes * cache->instances;
    cache->assumed = false;
  }
  std::erase_if(caches, [](const Cache& cache) { return cache.bytes == 0; });
}

// The driver's figure for the code has only the arrays that the kernel declares.
std::int64_t local_bytes_of(const Plan& plan, const Analysis& analysis) {
  const Launch* launch = main_launch(plan);
  std::int64_t bytes = analysis.code ? analysis.code->local_memory_bytes.value_or(0) : 0;
  if (launch == nullptr) return bytes;
  for (const Argument& argument : launch->arguments) bytes += argument.local_bytes();
  return bytes;
}

void choose_residency(const Execution& execution, Analysis& analysis) {
  const Description& description = execution.description();
  const HardwareTraits& hardware = description.device.hardware;
  const std::int64_t items = description.local.empty()
                                 ? std::min<std::int64_t>(256, count_of(description.global))
                                 : count_of(description.local);
  const std::int64_t lanes =
      (items + hardware.warp_size - 1) / hardware.warp_size * hardware.warp_size;
  std::int64_t groups = std::min(hardware.groups_per_core, hardware.work_items_per_core / lanes);
  analysis.occupancy_limit = OccupancyLimit::work_group_size;
  const auto limit = [&](OccupancyLimit name, std::int64_t room, std::int64_t each) {
    if (each == 0 || room / each >= groups) return;
    groups = room / each;
    analysis.occupancy_limit = name;
  };
  // Registers are allocated eight at a time.
  const std::int64_t registers = analysis.code ? analysis.code->registers.value_or(0) : 0;
  limit(OccupancyLimit::registers, hardware.registers_per_core, lanes * ((registers + 7) / 8 * 8));
  limit(OccupancyLimit::local_memory, hardware.local_bytes_per_core,
        local_bytes_of(execution.plan(), analysis));
  SimulatedMachine& machine = analysis.machine;
  machine.groups_per_unit = std::max<std::int64_t>(1, groups);
  const std::int64_t room = machine.units * machine.groups_per_unit * items;
  if (count_of(description.global) < room) analysis.occupancy_limit = OccupancyLimit::launch_size;
  analysis.occupancy = static_cast<double>(std::min(count_of(description.global), room)) /
                       static_cast<double>(machine.units * hardware.work_items_per_core);
  if (analysis.occupancy >= 1) analysis.occupancy_limit = OccupancyLimit::none;
}

}  // namespace

void choose_machine(const Execution& execution, const CacheSizes& sizes, Analysis& analysis) {
  const Description& description = execution.description();
  const Device& device = description.device;
  const bool is_gpu = !device.on_host_cores();
  SimulatedMachine& machine = analysis.machine;
  machine.caches = caches_of(device, is_gpu);
  resize_caches(sizes, is_gpu, machine.caches);
  analysis.uses_device_caches = sizes.empty();
  machine.units = description.threads;
  machine.cold = description.cold_caches;
  analysis.order = device.is_opencl() ? "each core takes a contiguous run of work-groups, x "
                                        "fastest, and a work-group's work-items run in turn"
                                      : "the threads share the loops as the kernel says";
  if (!is_gpu) return;
  machine.hardware = device.hardware;
  machine.warp = device.hardware.warp_size;
  machine.units = device.cores_for(description.threads);
  choose_residency(execution, analysis);
  analysis.order = fmt::format(
      "a model of a GPU: work-groups start in order, x fastest, {} at once on each {}, in warps of "
      "{}{}",
      machine.groups_per_unit,
      device.hardware.units_per_core == 1
          ? "compute unit"
          : fmt::format("core of {} compute units", device.hardware.units_per_core),
      machine.warp,
      device.hardware.architecture.empty()
          ? "; the architecture is not known, so all of that is assumed"
          : fmt::format("; the figures that no driver reports are assumed to be those of {}",
                        device.hardware.architecture));
}

}  // namespace cldyno
