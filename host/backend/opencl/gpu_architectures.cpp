#include "backend/opencl/gpu_architectures.hpp"

#include <array>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// The figures are from the vendors' programming guides. All but L2 and L3 are for one core. Where
// L1 and local memory share their storage, L1 has the part that is typically left for it.
struct Architecture {
  std::string_view name;
  std::int64_t warp, work_items, groups, kibi_registers, local_kib, l1_kib;
  std::int64_t banks, sector_bytes, line_bytes, fetch_bytes, l2_partitions, l2_mib, l3_mib;
};

// clang-format off
constexpr auto architectures = std::to_array<Architecture>({
  // name   warp items groups regs local  L1 banks sector line fetch parts L2   L3
  {"sm_",     32, 1536,   16,  64,  100,  64,  32,    32, 128,   64,   1,   0,   0},
  {"sm_5",    32, 2048,   32,  64,   64,  24,  32,    32, 128,   32,   1,   0,   0},
  {"sm_6",    32, 2048,   32,  64,   96,  48,  32,    32, 128,   32,   1,   0,   0},
  {"sm_70",   32, 2048,   32,  64,   96,  64,  32,    32, 128,   64,   1,   0,   0},
  {"sm_75",   32, 1024,   16,  64,   64,  64,  32,    32, 128,   64,   1,   0,   0},
  {"sm_80",   32, 2048,   32,  64,  164, 128,  32,    32, 128,   64,   2,   0,   0},
  {"sm_86",   32, 1536,   16,  64,  100,  64,  32,    32, 128,   64,   1,   0,   0},
  {"sm_89",   32, 1536,   24,  64,  100,  64,  32,    32, 128,   64,   1,   0,   0},
  {"sm_90",   32, 2048,   32,  64,  228, 128,  32,    32, 128,   64,   2,   0,   0},
  {"sm_10",   32, 2048,   32,  64,  228, 128,  32,    32, 128,   64,   2,   0,   0},
  {"sm_12",   32, 1536,   24,  64,  100,  64,  32,    32, 128,   64,   1,   0,   0},
  {"gfx8",    64, 2560,   16,  64,   64,  16,  32,    64,  64,   64,   1,   2,   0},
  {"gfx9",    64, 2560,   16,  64,   64,  16,  32,    64,  64,   64,   1,   4,   0},
  {"gfx908",  64, 2560,   16,  64,   64,  16,  32,    64,  64,   64,   1,   8,   0},
  {"gfx90a",  64, 2048,   16, 128,   64,  16,  32,    64,  64,   64,   1,   8,   0},
  {"gfx94",   64, 2048,   16, 128,   64,  32,  32,   128, 128,  128,   8,  32, 256},
  {"gfx1",    32, 2048,   32, 128,  128,  32,  32,   128, 128,  128,   1,   2,   0},
  {"gfx101",  32, 2560,   32, 128,  128,  32,  32,   128, 128,  128,   1,   4,   0},
  {"gfx1030", 32, 2048,   32, 128,  128,  32,  32,   128, 128,  128,   1,   4, 128},
  {"gfx1031", 32, 2048,   32, 128,  128,  32,  32,   128, 128,  128,   1,   3,  96},
  {"gfx1032", 32, 2048,   32, 128,  128,  32,  32,   128, 128,  128,   1,   2,  32},
  {"gfx1100", 32, 2048,   32, 192,  128,  64,  32,   128, 128,  128,   1,   6,  96},
  {"gfx1101", 32, 2048,   32, 192,  128,  64,  32,   128, 128,  128,   1,   4,  64},
  {"gfx1201", 32, 2048,   32, 192,  128,  64,  32,   128, 128,  128,   1,   8,  64},
  {"xe",      16, 3584,   64, 112,  128,  64,  16,    64,  64,   64,   1,   0,   0},
  {"xe-hpg",  16, 4096,   64, 128,  128,  64,  16,    64,  64,   64,   1,   0,   0},
});

struct Card {
  std::string_view key, name, architecture;
  std::int64_t compute_units, units_per_core, memory_gib, local_kib, l2_mib;
  double dram_gb_per_second, teraflops, double_teraflops;
};

constexpr auto cards = std::to_array<Card>({
  {"a100",    "NVIDIA A100 80GB",           "sm_80",   108,  1,  80, 48, 40, 2039, 19.5, 9.7},
  {"h100",    "NVIDIA H100 80GB",           "sm_90",   132,  1,  80, 48, 50, 3350, 67.0, 34},
  {"h200",    "NVIDIA H200",                "sm_90",   132,  1, 141, 48, 50, 4800, 67.0, 34},
  {"rtx3090", "NVIDIA GeForce RTX 3090",    "sm_86",    82,  1,  24, 48,  6,  936, 35.6, 0.56},
  {"rtx4090", "NVIDIA GeForce RTX 4090",    "sm_89",   128,  1,  24, 48, 72, 1008, 82.6, 1.29},
  {"rx6800",  "AMD Radeon RX 6800",         "gfx1030",  30,  1,  16, 64,  0,  512, 16.2, 1.01},
  {"mi250",   "AMD Instinct MI250, one die", "gfx90a", 104,  1,  64, 64,  0, 1638, 22.6, 22.6},
  {"a770",    "Intel Arc A770",             "xe-hpg",  512, 16,  16, 64, 16,  560, 17.2, 0},
});
// clang-format on

}  // namespace

void adopt_architecture(const std::string& architecture, Device& device) {
  const Architecture* found = nullptr;
  for (const Architecture& each : architectures) {
    if (architecture.starts_with(each.name) &&
        (found == nullptr || each.name.size() > found->name.size()))
      found = &each;
  }
  if (found == nullptr) return;
  device.hardware = {.architecture = architecture,
                     .warp_size = found->warp,
                     .work_items_per_core = found->work_items,
                     .groups_per_core = found->groups,
                     .registers_per_core = found->kibi_registers << 10,
                     .local_bytes_per_core = found->local_kib << 10,
                     .l1_bytes_per_core = found->l1_kib << 10,
                     .banks = found->banks,
                     .sector_bytes = found->sector_bytes,
                     .line_bytes = found->line_bytes,
                     .fetch_bytes = found->fetch_bytes,
                     .l2_partitions = found->l2_partitions,
                     .nvidia = architecture.starts_with("sm_")};
  if (!device.caches.empty()) return;
  if (found->l2_mib != 0)
    device.caches.push_back({.name = "L2", .bytes = found->l2_mib << 20, .assumed = true});
  if (found->l3_mib != 0)
    device.caches.push_back({.name = "L3", .bytes = found->l3_mib << 20, .assumed = true});
}

std::vector<std::string> known_card_names() {
  std::vector<std::string> names(cards.size());
  std::ranges::transform(cards, names.begin(),
                         [](const Card& card) { return std::string(card.key); });
  return names;
}

Peaks known_card(const std::string& name) {
  const auto* card = std::ranges::find(cards, lowercase(name), &Card::key);
  if (card == cards.end())
    fail(Exit::usage, "--simulate-device: there is no card '{}'; choose one of {}", name,
         join(known_card_names()));
  Peaks peaks;
  Device& device = peaks.device;
  device.type = DeviceType::gpu;
  device.name = card->name;
  device.platform = simulated_platform;
  peaks.threads = device.compute_units = card->compute_units;
  device.memory_bytes = device.max_buffer_bytes = card->memory_gib << 30;
  device.uses_host_memory = false;
  device.local_memory_bytes = card->local_kib << 10;
  device.constant_memory_bytes = 64 << 10;
  device.max_work_group = 1024;
  device.max_work_items = {1024, 1024, 1024};
  device.images = {{16384, 16384}, {2048, 2048, 2048}, 2048, 1 << 27};
  device.features = {"half", "images"};
  if (card->l2_mib != 0) device.caches = {{"L2", card->l2_mib << 20}};
  adopt_architecture(std::string(card->architecture), device);
  device.hardware.units_per_core = card->units_per_core;

  // Data sheets give no bandwidths for the caches, so these are typical. They only rank findings.
  const double flops = card->teraflops * 1e12;
  const double dram = card->dram_gb_per_second * 1e9;
  peaks.flops_per_second = {{"fma_float", flops}};
  if (card->double_teraflops > 0) {
    device.features.insert(device.features.begin(), "double");
    peaks.flops_per_second["fma_double"] = card->double_teraflops * 1e12;
  }
  peaks.bytes_per_second = {{"local", flops / 2},
                            {"L1", flops / 2},
                            {"L2", std::max(2 * dram, flops / 16)},
                            {"L3", 2 * dram},
                            {"DRAM", dram}};
  return peaks;
}

}  // namespace cldyno
