// The runs that verify a plan, and what their outputs are compared with.
#pragma once

#include "expr/scope.hpp"
#include "planner/configuration.hpp"

namespace cldyno {

// Sets the plan's checks, its reference and its tolerance. Its arguments must be bound, since those
// decide which buffers go to the device.
void plan_verification(const Configuration& configuration, Scope& scope, Plan& plan,
                       Notices& notices);

}  // namespace cldyno
