// What a precompiled file has fixed at compile time, and whether a run agrees with it.
#pragma once

#include "planner/prepared.hpp"

namespace cldyno {

// Returns the form in which the configuration's kernel reaches the driver.
Route route_of(const Configuration& configuration);

// Throws unless the device can load the kernel by that route.
void check_route(const Configuration& configuration);

bool is_made_for(const Precompiled& code, const Device& device);

// Returns `program` with the kernel's precompiled code in place of source. A define or an option
// that contradicts the file makes the configuration Unsupported.
Program adopt_precompiled(const Kernel& kernel, Program program, const LaunchSpec& launch,
                          const std::map<std::string, Number>& variables, Notices& notices);

// Returns the kernel as a .clb file is to hold it. `code` was compiled from the prepared program.
Kernel precompiled_kernel(const Prepared& prepared, const Program& code,
                          const std::vector<std::string>& variants);

// Returns a notice for each launch for which the driver will have to compile the binary again.
Notices missing_variants(const Configuration& configuration, const std::vector<Launch>& launches);

}  // namespace cldyno
