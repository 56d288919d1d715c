#include "features/analyze/simulated_machine.hpp"

#include <regex>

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

void resize_caches(const std::map<std::string, std::int64_t>& sizes, bool is_gpu,
                   std::vector<Cache>& caches) {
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

void choose_residency(const Row& row, Analysis& analysis) {
  const Result& result = row.draft.result;
  const HardwareTraits& hardware = row.setup.device.hardware;
  const std::int64_t items = result.local.empty()
                                 ? std::min<std::int64_t>(256, count_of(result.global))
                                 : count_of(result.local);
  std::int64_t groups = std::min<std::int64_t>(32, hardware.work_items_per_unit / items);
  if (analysis.code && analysis.code->registers.value_or(0) > 0)
    groups = std::min(groups,
                      hardware.registers_per_unit / (items * analysis.code->registers.value_or(1)));
  const std::int64_t local_room =
      row.setup.device.local_memory_bytes * hardware.local_memory_multiple;
  if (analysis.code && analysis.code->local_memory_bytes.value_or(0) > 0)
    groups = std::min(groups, local_room / analysis.code->local_memory_bytes.value_or(1));
  SimulatedMachine& machine = analysis.machine;
  machine.groups_per_unit = std::max<std::int64_t>(1, groups);
  analysis.occupancy =
      static_cast<double>(
          std::min(count_of(result.global), machine.units * machine.groups_per_unit * items)) /
      static_cast<double>(machine.units * hardware.work_items_per_unit);
}

}  // namespace

std::map<std::string, std::int64_t> parse_caches(const std::string& text) {
  static const std::regex form(R"((?:(l[123])=)?(\d{1,10}(?:\.\d{1,9})?) ?(?:([kmg])i?)?b?)");
  std::map<std::string, std::int64_t> sizes;
  for (const std::string& item :
       text.empty() ? std::vector<std::string>() : split_list(lowercase(text))) {
    std::smatch match;
    if (!std::regex_match(item, match, form) || sizes.size() == 3)
      fail(Exit::usage, "--simulate-caches {}: give sizes for L1, L2 or L3, as in L2=512K,L3=4M",
           text);
    const std::string name =
        match[1].matched ? "L" + match.str(1).substr(1) : fmt::format("L{}", sizes.size() + 1);
    const int shift =
        match[3].matched ? 10 * static_cast<int>(std::string_view(" kmg").find(match.str(3))) : 0;
    const double bytes = std::ldexp(std::stod(match[2]), shift);
    if ((bytes < 1024 && (bytes != 0 || name == "L1")) || bytes > (name == "L3" ? 0x1p31 : 0x1p28))
      fail(Exit::usage, "--simulate-caches {}: give {} from 1K to {}", text, name,
           name == "L3" ? "2G" : "256M");
    if (!sizes.emplace(name, std::llround(bytes)).second)
      fail(Exit::usage, "--simulate-caches {}: {} is given twice; keep one", text, name);
  }
  return sizes;
}

void choose_machine(const Row& row, const std::map<std::string, std::int64_t>& sizes,
                    Analysis& analysis) {
  const Device& device = row.setup.device;
  const bool is_gpu = device.is_opencl() && device.type != DeviceType::cpu;
  SimulatedMachine& machine = analysis.machine;
  machine.caches = assumed_caches(device, is_gpu);
  resize_caches(sizes, is_gpu, machine.caches);
  analysis.own_caches = sizes.empty();
  machine.units = row.draft.result.threads;
  machine.cold = row.setup.cold_caches;
  analysis.order = device.is_opencl() ? "each core takes a contiguous run of work-groups, x "
                                        "fastest, and a group's items run in turn"
                                      : "the threads share the loops as the kernel says";
  if (!is_gpu) return;
  machine.warp = device.hardware.warp_size;
  choose_residency(row, analysis);
  analysis.order = fmt::format(
      "a model of a GPU: work-groups start in order, x fastest, {} at once on each unit, in warps "
      "of {}",
      machine.groups_per_unit, machine.warp);
}

}  // namespace cldyno
