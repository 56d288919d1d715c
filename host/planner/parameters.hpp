// A kernel's compile-time values: its defines, its tunables and the user's -D.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

// Makes them, and the device's limits, names that expressions can use.
void define_parameters(const Configuration& setup, Draft& draft);
// Computes them, and makes the plan's first program.
void resolve_parameters(const Configuration& setup, Draft& draft);

// Another file that the row launches, with those of the row's defines that it mentions.
Program further_program(const Kernel& kernel, Draft& draft);

}  // namespace cldyno
