// Kernels compute a buffer's margin as they do its interior, and need not know of it. So where a
// variable is an axis of a buffer with a margin, launches take it for the length with the margin.
#pragma once

#include "model/workload.hpp"

namespace cldyno {

// Returns the length with the margin for each such variable, as in nx = prev.width.
Bindings widened_axes(const Workload& workload);

// Returns the launch, with those variables replaced in all its expressions.
LaunchSpec widened(LaunchSpec launch, const Workload& workload);

}  // namespace cldyno
