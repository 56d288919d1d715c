// Everything that cldyno knows about particular drivers and vendors. To support another, add it
// here. Nothing in this file calls OpenCL, so the parent process can use it too.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/device.hpp"
#include "support/folders.hpp"

namespace cldyno {

// Returns a driver's traits, with `settings` left empty. `platform` is CL_PLATFORM_NAME.
DriverTraits driver_traits(const std::string& platform);

// A GPU's answers to its vendor's own queries. Those that the driver does not answer are 0.
struct VendorAnswers {
  std::int64_t capability_major = 0, capability_minor = 0;                     // NVIDIA's
  std::int64_t wavefront = 0, largest_work_group = 0;                          // AMD's
  std::int64_t units_per_core = 0, threads_per_unit = 0, least_sub_group = 0;  // Intel's
};

// Sets a GPU's traits from the row of gpu_architectures.cpp whose name is the longest start of
// `architecture`, such as "sm_90". Without caches, the device also gets the row's, as assumed.
void adopt_architecture(const std::string& architecture, Device& device);

// Sets a GPU's traits: those of its architecture, corrected by what its driver says.
void set_hardware(const VendorAnswers& answers, Device& device);

// Returns the value for DriverTraits::settings, from this process's environment.
std::string driver_settings();

// Returns advice for the user about a platform that offers no device, or an empty string if that is
// to be expected.
std::string empty_platform_remedy(const std::string& platform);

// Returns the environment variables that make every driver cache its builds in `folder`. If
// `folder` is empty, they only make sure that PoCL has a cache that it can write.
std::map<std::string, std::string> driver_cache_variables(const std::string& folder);

// Workers share PoCL's code for each work-group size through its cache. If the user has turned that
// cache off, workers that start while this object lives get a temporary one.
class SharedDriverCache {
 public:
  SharedDriverCache();

 private:
  std::optional<TemporaryFolder> folder_;
};

}  // namespace cldyno
