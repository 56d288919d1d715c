// What tuned values are good for, known before any parameter has a value.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

// The whole numbers that size the problem, the lengths of its files, and the geometry that flags
// give. The number of steps and the buffers' values are left out.
std::string problem_size(const Workload& workload, const Configuration& setup);

}  // namespace cldyno
