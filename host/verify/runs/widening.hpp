// Making a double-precision version of a single-precision plan, which shows what its result would
// be with next to no rounding.
#pragma once

#include "worker/device/stepper.hpp"

namespace cldyno {

// Builds the plan's sources in double precision, and converts its buffers and arguments to match.
// It returns nothing if the code does not survive that, as when it reinterprets a float's bits.
std::optional<Plan> widened(Stepper& stepper, const Plan& plan);

}  // namespace cldyno
