// The part of a plan that the workload and its bindings decide, whatever the kernel.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

// Variables, buffers, steps and the work in a step.
void resolve_problem(const Workload& workload, const Configuration& setup, Draft& draft);
// A formula for every variable and buffer: the user's, the preset's, a file's size, or the default.
Bindings all_bindings(const Workload& workload, const Configuration& setup);

// In the types that the kernel wants.
std::vector<BufferSpec> buffers_for(const Workload& workload, const Kernel& kernel);

// Last, since a rule may read a whole buffer.
void check_rules(const Workload& workload, Draft& draft);

}  // namespace cldyno
