#include "backend/opencl/vendors.hpp"

#include <unistd.h>

#include <cstdlib>

#include "support/text.hpp"

namespace cldyno {
namespace {

bool is_pocl(const std::string& platform) { return platform.starts_with("Portable"); }
bool is_nvidia(const std::string& vendor) { return vendor.starts_with("NVIDIA"); }
bool is_amd(const std::string& vendor) { return vendor.starts_with("Advanced"); }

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

DriverTraits driver_traits(const std::string& platform, const std::string& vendor) {
  DriverTraits traits;
  if (is_pocl(platform)) {
    traits.short_name = "PoCL";
    traits.compiles_per_local_size = true;
    traits.small_grid_limit = 65535;
  }
  if (is_nvidia(vendor)) traits.verbose_option = "-cl-nv-verbose";
  return traits;
}

HardwareTraits hardware_traits(const std::string& vendor) {
  HardwareTraits traits;
  if (is_nvidia(vendor)) {
    traits.nvidia = true;
    traits.l1_bytes_per_unit = 128 << 10;
    traits.local_memory_multiple = 4;
  }
  if (is_amd(vendor)) traits.warp_size = 64;
  return traits;
}

std::string driver_settings() {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::string name = text.substr(0, text.find('='));
    if ((name.starts_with("POCL_") || name.starts_with("CL_CONFIG_") ||
         name.starts_with("AMD_OCL_")) &&
        name.find("CACHE") == std::string::npos && name != "POCL_BINARY_SPECIALIZE_WG")
      settings.push_back(text);
  }
  std::ranges::sort(settings);
  return join(settings, "\n");
}

std::string empty_platform_remedy(const std::string& platform) {
  return is_pocl(platform) ? "set POCL_CACHE_DIR to a folder that you can write"
                           : "check that its hardware is present and usable by you";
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
