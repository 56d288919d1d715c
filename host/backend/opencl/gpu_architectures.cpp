// What GPUs are like, as data.

#include "backend/opencl/vendors.hpp"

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
  {"gfx90",   64, 2560,   16,  64,   64,  16,  32,    64,  64,   64,   1,   4,   0},
  {"gfx908",  64, 2560,   16,  64,   64,  16,  32,    64,  64,   64,   1,   8,   0},
  {"gfx90a",  64, 2048,   16, 128,   64,  16,  32,    64,  64,   64,   1,   8,   0},
  {"gfx94",   64, 2048,   16, 128,   64,  32,  32,   128, 128,  128,   8,  32, 256},
  {"gfx95",   64, 2048,   16, 128,  160,  32,  64,   128, 128,  128,   8,  32, 256},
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
  {"xe2",     16, 2048,   64, 128,  128,  64,  16,    64,  64,   64,   1,   0,   0},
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

}  // namespace cldyno
