// Binding kernels' arguments, by name, to the workload's buffers and variables.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

// `entries` has one for each launch. Also marks the buffers that go to the device, and those that a
// step may change.
void bind_launches(const Configuration& setup, const std::vector<Entry>& entries, Draft& draft);

// Throws for an image, a sampler or a pipe.
void check_bindable(const Parameter& parameter);

}  // namespace cldyno
