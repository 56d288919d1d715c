// Turning a configuration into a workload, for --write-workload.
#pragma once

#include "planner/configuration.hpp"

namespace cldyno {

// Returns a workload that gives the same configuration with no options. The configuration's own
// workload must not be open.
Workload as_workload(const Configuration& configuration);

}  // namespace cldyno
