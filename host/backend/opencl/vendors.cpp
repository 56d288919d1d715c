#include "backend/opencl/vendors.hpp"

#include <unistd.h>

#include <cstdlib>

#include "support/format.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

bool is_pocl(const std::string& platform) { return platform.starts_with("Portable"); }

// Mesa ends a device's name with its chip's, as in "AMD Radeon RX 6800 (radeonsi, navi21, ...)".
std::string mesa_architecture(const std::string& device_name, const char* otherwise) {
  const std::string name = lowercase(device_name);
  for (const std::string& pair : words_of(
           "polaris:gfx8 fiji:gfx8 tonga:gfx8 vega:gfx90 raven:gfx90 renoir:gfx90 mi100:gfx908 "
           "mi200:gfx90a navi1:gfx101 navi21:gfx1030 navi22:gfx1031 navi23:gfx1032 navi24:gfx1034 "
           "vangogh:gfx1033 rembrandt:gfx1035 raphael:gfx1036 navi31:gfx1100 navi32:gfx1101 "
           "navi33:gfx1102 phoenix:gfx1103 dg2:xe-hpg mtl:xe-hpg arl:xe-hpg lnl:xe2 bmg:xe2")) {
    const std::size_t colon = pair.find(':');
    if (name.find(pair.substr(0, colon)) != std::string::npos) return pair.substr(colon + 1);
  }
  const std::size_t at = name.find("gfx");
  return at == std::string::npos ? otherwise : name.substr(at, name.find_first_of(",)_", at) - at);
}

// PoCL offers no device, or builds nothing, unless it can write its cache.
std::string writable_pocl_cache() {
  // A build changes the current folder, so a relative path would move.
  const char* chosen = std::getenv("POCL_CACHE_DIR");
  if (chosen != nullptr && *chosen != '\0') return std::filesystem::absolute(chosen);
  if (cache_folder().empty() || has_room(cache_folder().parent_path() / "pocl/kcache", 32 << 20))
    return {};
  static const TemporaryFolder stand_in;
  return stand_in.path();
}

}  // namespace

DriverTraits driver_traits(const std::string& platform) {
  DriverTraits traits;
  if (is_pocl(platform)) {
    traits.short_name = "PoCL";
    traits.compiles_per_local_size = true;
    traits.small_grid_limit = 65535;
  }
  if (platform.starts_with("NVIDIA")) traits.verbose_option = "-cl-nv-verbose";
  return traits;
}

void set_hardware(const VendorAnswers& answers, Device& device) {
  HardwareTraits& traits = device.hardware;
  if (device.vendor.starts_with("NVIDIA")) {
    device.caches.clear();  // its driver reports the sum of the L1 caches
    adopt_architecture(
        answers.capability_major == 0
            ? "sm_"
            : fmt::format("sm_{}{}", answers.capability_major, answers.capability_minor),
        device);
  } else if (device.vendor.starts_with("Advanced")) {
    adopt_architecture(device.name.substr(0, device.name.find(':')), device);
    if (answers.wavefront != 0) traits.warp_size = answers.wavefront;
    traits.largest_work_group = answers.largest_work_group;
  } else if (device.vendor == "AMD" || device.vendor == "Intel") {
    // These are Mesa's. Its compute units are Intel's whole cores, and halves of RDNA's.
    adopt_architecture(mesa_architecture(device.name, device.vendor == "AMD" ? "" : "xe"), device);
    if (traits.architecture.starts_with("gfx1")) traits.units_per_core = 2;
  } else if (device.vendor.starts_with("Intel")) {
    adopt_architecture(answers.threads_per_unit == 8 ? "xe-hpg" : "xe", device);
    traits.units_per_core = answers.units_per_core != 0 ? answers.units_per_core : 16;
    // A thread runs at most 32 work-items, and has 128 registers as wide as the least sub-group.
    const std::int64_t threads =
        traits.units_per_core * (answers.threads_per_unit != 0 ? answers.threads_per_unit : 7);
    traits.work_items_per_core = 32 * threads;
    traits.registers_per_core = 128 * std::max<std::int64_t>(8, answers.least_sub_group) * threads;
  }
}

std::string driver_settings() {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::string name = text.substr(0, text.find('='));
    if ((name.starts_with("POCL_") || name.starts_with("CL_CONFIG_") ||
         name.starts_with("AMD_OCL_") || name.starts_with("GPU_ENABLE_") ||
         name.starts_with("IGC_")) &&
        name.find("CACHE") == std::string::npos && name != "POCL_BINARY_SPECIALIZE_WG")
      settings.push_back(text);
  }
  std::ranges::sort(settings);
  return join(settings, "\n");
}

std::string empty_platform_remedy(const std::string& platform) {
  if (is_pocl(platform)) return "set POCL_CACHE_DIR to a folder that you can write";
  // Mesa is installed on many machines that have no GPU, and reaches every GPU through this folder.
  const bool is_mesa = platform == "rusticl" || platform == "Clover";
  if (is_mesa && ::access("/dev/dri", F_OK) != 0) return {};
  return "check that its hardware is present and usable by you";
}

std::map<std::string, std::string> driver_cache_variables(const std::string& folder) {
  if (folder.empty()) {
    const std::string own = writable_pocl_cache();
    if (own.empty()) return {};
    return {{"POCL_CACHE_DIR", own}};
  }
  std::map<std::string, std::string> variables{{"POCL_KERNEL_CACHE", "1"},
                                               {"CUDA_CACHE_DISABLE", "0"}};
  for (const char* name : {"POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR", "cl_cache_dir",
                           "MESA_SHADER_CACHE_DIR", "AMD_COMGR_CACHE_DIR"})
    variables[name] = folder;
  return variables;
}

SharedDriverCache::SharedDriverCache() {
  const char* enabled = std::getenv("POCL_KERNEL_CACHE");
  if (enabled == nullptr || *enabled != '0') return;
  ::setenv("POCL_CACHE_DIR", folder_.emplace().path().c_str(), 1);
  ::setenv("POCL_KERNEL_CACHE", "1", 1);
}

}  // namespace cldyno
