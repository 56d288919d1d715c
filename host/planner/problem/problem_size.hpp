// The problem size that a stored winner is for. It is known before any parameter has a value.
#pragma once

#include "planner/configuration.hpp"

namespace cldyno {

// Returns the whole numbers that size the problem, the lengths of its files, and the geometry that
// flags give. The number of steps and the buffers' values are left out. Stored winners are found by
// this text, so it never changes.
std::string problem_size(const Configuration& configuration);

// These are the parts of that text.
struct ProblemSize {
  std::map<std::string, std::int64_t> numbers;
  std::string geometry;
};
ProblemSize parse_problem_size(const std::string& text);

}  // namespace cldyno
