// A kernel's description: the header of a .cl file, or an OpenMP entry of a workload.
#pragma once

#include <string>
#include <vector>

#include "model/workload.hpp"
#include "spec/document.hpp"

namespace cldyno {

ElementType element_type(const Formula& name);

// Reads the launch keys of `table`, which may hold only those and `other_keys`.
LaunchSpec read_launch(const Node& table, std::vector<std::string> other_keys);
// `over` wins wherever both say something. Requirements add up.
LaunchSpec merge(LaunchSpec under, const LaunchSpec& over);

Kernel load_kernel(const std::string& path);
Kernel read_openmp_kernel(const Node& table);

// The kernel's source, followed by that of every file that it includes and that can be found.
std::string source_with_includes(const Kernel& kernel, const std::vector<std::string>& folders);

}  // namespace cldyno
