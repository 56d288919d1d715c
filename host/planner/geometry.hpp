// The global and local sizes of a launch, held against the device's limits before it is tried.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

// Before the parameters are computed, since one's default may divide by another.
void check_requirements(const Kernel& kernel, Draft& draft);
// Of one of an OpenCL plan's launches. If `provisional`, the global size is left empty unless all
// its names are known.
void resolve_geometry(const Device& device, bool provisional, std::size_t index, Draft& draft);
// What only the built kernel can tell: its required work-group size and its local memory.
void fit_entry(const Device& device, const Entry& entry, Launch& launch);

}  // namespace cldyno
