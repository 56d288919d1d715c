// A kernel's compile-time values: its defines, its tunables and the user's -D.
#pragma once

#include "spec/resolve.hpp"

namespace cldyno {

// Makes them, and the device's limits, names that expressions can use.
void define_parameters(const Setup& setup, Draft& draft);
// Computes them, and completes the plan's program.
void resolve_parameters(const Setup& setup, Draft& draft);

}  // namespace cldyno
