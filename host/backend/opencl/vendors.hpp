// Everything that cldyno knows about particular drivers and vendors. To support another, add it
// here. Nothing in this file calls OpenCL, so the parent process can use it too.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/traits.hpp"
#include "support/folders.hpp"

namespace cldyno {

// `platform` is CL_PLATFORM_NAME, and `vendor` is CL_DEVICE_VENDOR. The settings are left empty.
DriverTraits driver_traits(const std::string& platform, const std::string& vendor);
HardwareTraits hardware_traits(const std::string& vendor);

// The value of DriverTraits::settings in this process's environment.
std::string driver_settings();

// What to do about a platform that offers no device.
std::string empty_platform_remedy(const std::string& platform);

// The environment variables that make every driver cache its builds in `folder`. With no folder,
// they only make sure that the usual place can be written.
std::map<std::string, std::string> driver_cache_variables(const std::string& folder);

// Workers hand PoCL's code for a work-group size to each other through its cache. If the user has
// turned that off, workers that start while this object lives get a temporary one.
class SharedDriverCache {
 public:
  SharedDriverCache();

 private:
  std::optional<TemporaryFolder> folder_;
};

}  // namespace cldyno
