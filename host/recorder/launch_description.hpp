// Describing a launch for a capture: its program, its arguments, and the memory that they lie in.
#pragma once

#include "recorder/snapshot.hpp"

namespace cldyno::recorder {

struct LaunchDescription {
  Entries entries;
  std::vector<Region> regions;
  std::string problem;  // why it cannot be captured
};

LaunchDescription describe_launch(const Api& api, cl_command_queue queue,
                                  const TrackedKernel& kernel, const Geometry& geometry);

// Returns the size of the memory that an argument names, or else of its own value.
std::size_t extent_of(const Api& api, const KernelArgument& argument);

// Returns why the recorder does not know all that the kernel is given, or an empty string.
std::string unknown_in_arguments(const TrackedKernel& kernel);

}  // namespace cldyno::recorder
