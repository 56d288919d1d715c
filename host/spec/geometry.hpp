// The global and local sizes of a launch, held against the device's limits before it is tried.
#pragma once

#include "spec/resolve.hpp"

namespace cldyno {

// Before the parameters are computed, since one's default may divide by another.
void check_requirements(const Kernel& kernel, Draft& draft);
// For OpenCL kernels.
void resolve_geometry(const Setup& setup, Draft& draft);
// What only the built kernel can tell: its required work-group size and its local memory.
void fit_entry(const Device& device, const Entry& entry, Draft& draft);

}  // namespace cldyno
