// The global and local sizes of a launch, checked against the device's limits before it is tried.
#pragma once

#include "expr/scope.hpp"
#include "planner/configuration.hpp"

namespace cldyno {

// Checks the `require` conditions. This comes before the parameters are computed, since the default
// of one may divide by another.
void check_requirements(const Kernel& kernel, const LaunchSpec& launch, Scope& scope);

// Sets the sizes of an OpenCL launch. If `provisional`, a size is left empty unless all its names
// are known.
void resolve_geometry(const Device& device, const Program& program, const LaunchStep& step,
                      bool provisional, Scope& scope, Launch& launch);

// Applies what only the built kernel can tell: its required work-group size and its local memory.
void fit_entry(const Device& device, const Program& program, const Entry& entry, Launch& launch);

// Returns conditions that resolve_geometry() would enforce. With them a search rules out most
// impossible launches without planning each one.
std::vector<Value> geometry_conditions(const Device& device, const std::string& options,
                                       const LaunchStep& step);

}  // namespace cldyno
