// The runs that verify a plan, and what their outputs are compared with.
#pragma once

#include "expr/scope.hpp"
#include "planner/configuration.hpp"
#include "planner/prepared.hpp"

namespace cldyno {

// Sets the plan's verification runs, its reference and its tolerance. Its arguments must be bound,
// since those decide which buffers go to the device.
void plan_verification(const Configuration& configuration, Scope& scope, Plan& plan,
                       Notices& notices);

// Returns `prepared`, expecting what its function returns for the inputs of `bound`. The function
// is called once for each problem, since `known` keeps what it has returned.
Prepared with_function_outputs(Prepared prepared, const Plan& bound,
                               std::map<std::string, Bindings>& known, Notices& notices);

}  // namespace cldyno
