// A bare kernel has no workload file, so its signature and the user's bindings make one. From then
// on it takes the same road as any other.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

struct Completion {
  Workload workload;
  Configuration setup;
  std::vector<std::string> unused;  // bindings that nothing in this row uses
  std::vector<std::string> known;   // the names that it would have used
  std::vector<std::string> notices;
};

// `draft` is from resolve_program. If values are missing, the Error has a command that gives them.
Completion complete_workload(const Workload& open, const Configuration& setup,
                             const std::vector<Signature>& signatures, Draft& draft);

}  // namespace cldyno
