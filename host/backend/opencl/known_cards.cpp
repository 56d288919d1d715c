// The data sheets of the cards that --simulate-device knows.
#include "backend/opencl/opencl.hpp"

#include <algorithm>
#include "backend/opencl/vendors.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// clang-format off
struct Card {
  std::string_view key, name, architecture;
  std::int64_t compute_units, units_per_core, memory_gib, local_kib, l2_mib;
  double dram_gb_per_second, teraflops, double_teraflops;
};

constexpr auto cards = std::to_array<Card>({
  {"a100",    "NVIDIA A100 80GB",           "sm_80",   108,  1,  80, 48, 40, 2039, 19.5, 9.7},
  {"h100",    "NVIDIA H100 80GB",           "sm_90",   132,  1,  80, 48, 50, 3350, 67.0, 34},
  {"h200",    "NVIDIA H200",                "sm_90",   132,  1, 141, 48, 60, 4800, 67.0, 34},
  {"rtx3090", "NVIDIA GeForce RTX 3090",    "sm_86",    82,  1,  24, 48,  6,  936, 35.6, 0.56},
  {"rtx4090", "NVIDIA GeForce RTX 4090",    "sm_89",   128,  1,  24, 48, 72, 1008, 82.6, 1.29},
  {"rx6800",  "AMD Radeon RX 6800",         "gfx1030",  30,  1,  16, 64,  0,  512, 16.2, 1.01},
  {"mi250",   "AMD Instinct MI250, one die", "gfx90a", 104,  1,  64, 64,  0, 1638, 22.6, 22.6},
  {"a770",    "Intel Arc A770",             "xe-hpg",  512, 16,  16, 64, 16,  560, 17.2, 0},
});
// clang-format on

}  // namespace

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
