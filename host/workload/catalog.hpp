// Finding workloads and kernels by the names that users type, and copying a built-in one.
#pragma once

#include <string>
#include <vector>

#include "model/workload.hpp"

namespace cldyno {

std::vector<std::string> builtin_workloads();
// Returns the path of one of the files that ship with the program.
std::string shipped_file(const std::string& name);
// Whether a TARGET is a kernel's file, and not a workload.
bool is_kernel_file(const std::string& target);
// Returns whether the file is one of the built-in workloads'.
bool is_shipped(const std::string& path);

// Returns the workload that the kernel's header names, or else an open one.
Workload workload_for(const Kernel& kernel);

// The target is a built-in workload's name, a .toml file, or a folder with a workload.toml.
Workload find_workload(const std::string& target);

// Lists the OpenCL kernels first, then the OpenMP ones.
std::vector<std::string> kernel_names(const Workload& workload);
// The name is that of one of the workload's kernels, or of a .cl file. An OpenCL and an OpenMP
// kernel can share a name, and then both are returned.
std::vector<Kernel> find_kernels(const Workload& workload, const std::string& name);
// Returns an empty name if the workload has no kernel for such a device.
std::string fastest_kernel(const Workload& workload, DeviceType type);

// Returns the names of the files. The folder must be new or empty, and needs nothing outside
// itself.
std::vector<std::string> copy_workload(const std::string& name, const std::string& folder);

}  // namespace cldyno
