// A kernel's compile-time values (its defines, its tunables and the user's -D), and the programs
// that are built with them.
#pragma once

#include "expr/scope.hpp"
#include "planner/configuration.hpp"

namespace cldyno {

// Merges the workload's launch keys, the kernel's header and the flags. A tunable that nothing else
// defines becomes a define with its default.
LaunchSpec launch_spec_of(const Configuration& configuration);

// Adds the defines and the device's properties to the names that expressions can use.
void define_parameters(const Configuration& configuration, const LaunchSpec& launch, Scope& scope);

// Whether a name in an expression is one of the device's properties.
inline bool is_device_name(const std::string& name) { return name.starts_with("device."); }

// The program of the kernel under test. The other members are those of Prepared.
struct MainProgram {
  Program program;
  std::map<std::string, std::string> params;
  std::vector<std::string> unread_defines;
  Notices notices;
};
MainProgram main_program(const Configuration& configuration, const LaunchSpec& launch,
                         Scope& scope);

// Returns the program of another file in a sequence. It gets those of the main program's defines
// that it may use, and searches the main launch's include folders too.
Program further_program(const Kernel& kernel, const Program& main, const LaunchSpec& main_launch,
                        Scope& scope);

}  // namespace cldyno
