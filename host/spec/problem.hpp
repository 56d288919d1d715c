// The part of a plan that the workload and its bindings decide, whatever the kernel.
#pragma once

#include "spec/resolve.hpp"

namespace cldyno {

// Variables, buffers, steps and the work in a step.
void resolve_problem(const Workload& workload, const Setup& setup, Draft& draft);
// Once it is known which buffers go to the device.
void plan_verification(const Workload& workload, const Setup& setup, Draft& draft);
// Last, since a rule may read a whole buffer.
void check_rules(const Workload& workload, Draft& draft);

}  // namespace cldyno
