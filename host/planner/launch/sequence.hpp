// The launches of a step: their programs, their order and their kernel functions.
#pragma once

#include <span>

#include "expr/scope.hpp"
#include "planner/configuration.hpp"

namespace cldyno {

// Adds the launches, without arguments, and their further programs to a plan that has its first
// program. Returns the description of each launch, with the geometry that it inherits.
std::vector<LaunchStep> plan_sequence(const Configuration& configuration, const LaunchSpec& spec,
                                      Scope& scope, Plan& plan);

// Returns the kernel function of each launch, and sets its name in the plan. `signatures` has one
// for each of the plan's programs. It removes the launches whose work the kernel under test does,
// as their `unless` says.
std::vector<Entry> choose_entries(const Kernel& kernel, std::span<const Signature> signatures,
                                  std::vector<LaunchStep>& steps, Plan& plan);

// Returns the kernel function of that name. With no name, the program must have only one.
const Entry& choose_entry(const Program& program, const Signature& entries,
                          const std::string& name);

// Returns the launches of the kernel under test, each with the sizes that it inherits.
std::vector<LaunchStep> own_launches(const LaunchSpec& spec);

}  // namespace cldyno
