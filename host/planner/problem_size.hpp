// The problem size that a stored winner is for. It is known before any parameter has a value.
#pragma once

#include "planner/configuration.hpp"

namespace cldyno {

// Returns the whole numbers that size the problem, the lengths of its files, and the geometry that
// flags give. The number of steps and the buffers' values are left out. Stored winners are found by
// this text, so it never changes.
std::string problem_size(const Configuration& configuration);

}  // namespace cldyno
