// Binding kernels' arguments, by name, to the workload's buffers and variables.
#pragma once

#include "planner/configuration.hpp"
#include "planner/problem/variables.hpp"

namespace cldyno {

// What an argument's name can refer to, besides the plan's buffers.
struct ArgumentSources {
  const Configuration& configuration;
  const LaunchSpec& launch;
  Symbols& symbols;
};

// Gives the plan's launches their arguments. `steps` and `entries` have one for each launch. It
// also marks the buffers that go to the device, and those that a step may change.
void bind_launches(const ArgumentSources& sources, const std::vector<LaunchStep>& steps,
                   const std::vector<Entry>& entries, Plan& plan);

// Throws for a pipe, a queue, or another opaque type that is no image or sampler.
void check_bindable(const Parameter& parameter);

// Returns what a pointer or an image is given in a launch: null, an alias, or else a buffer's name.
Value pointer_value(const Parameter& parameter, const LaunchStep& step, const Bindings& bindings);

}  // namespace cldyno
