// A standalone kernel has no workload file, so its signature and the user's bindings make one. From
// then on it is planned like any other kernel.
#pragma once

#include "planner/prepared.hpp"

namespace cldyno {

// A binding that one configuration does not use may be meant for another.
struct BindingUse {
  std::vector<std::string> unused;  // the bindings that nothing in this configuration uses
  std::vector<std::string> known;   // the names that it would have used
};

struct Completion {
  Configuration configuration;  // with a workload that is no longer open
  BindingUse use;
  Notices notices;
};

// `signatures` has one for each program of the prepared plan. If values are missing, the Error has
// the arguments that would give them.
Completion complete_standalone(Prepared open, const std::vector<Signature>& signatures);

// Returns a workload that gives the same configuration with no options. The configuration's own
// workload must not be open.
Workload as_workload(const Configuration& configuration);

}  // namespace cldyno
