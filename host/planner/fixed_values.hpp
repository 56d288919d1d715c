// What a precompiled file has fixed, held against what a run asks for.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

// Throws unless the device can load the row's code, by the route that the row takes.
void check_route(const Configuration& setup, Route route);

// Makes the plan's program the kernel's payload. A value that contradicts the file is an Error.
void adopt_precompiled(const Configuration& setup, Draft& draft);

// The kernel as a .clb file is to hold it. `code` is what was compiled from the draft's program.
Kernel freeze(const Configuration& setup, const Draft& draft, const Program& code,
              const std::vector<std::string>& variants);

bool is_made_for(const Precompiled& code, const Device& device);

// A notice if PoCL will have to compile the binary again for the plan's work-group size.
void check_variants(const Configuration& setup, Draft& draft);

}  // namespace cldyno
