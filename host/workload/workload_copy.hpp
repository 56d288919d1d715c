// Copying a built-in workload into a folder of the user's.
#pragma once

#include <string>
#include <vector>

namespace cldyno {

// Returns the names of the files. The folder must be new or empty, and needs nothing outside
// itself.
std::vector<std::string> copy_workload(const std::string& name, const std::string& folder);

}  // namespace cldyno
