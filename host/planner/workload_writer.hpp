// Writing a row out as a workload file that gives the same row with no options.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

// The workload is not open. Paths are written relative to `path`.
std::string workload_text(const Workload& workload, const Configuration& setup,
                          const std::string& path);

}  // namespace cldyno
