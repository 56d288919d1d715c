// From the values on the command line to a Setup for each combination of them.
#pragma once

#include <string>
#include <vector>

#include "engine/experiment.hpp"
#include "planner/planner.hpp"

namespace cldyno {

struct Variant {
  Configuration setup;  // without its device
  std::string label;    // the swept values
};

// `kernels` are all of the comparison's: a -D that others use and this one doesn't is left out.
std::vector<Variant> sweep(const Request& request, const Workload& workload, const Kernel& kernel,
                           const std::vector<Kernel>& kernels, std::vector<std::string>& notices);

}  // namespace cldyno
