// Finding workloads and kernels by the names that users type.
#pragma once

#include <string>
#include <vector>

#include "model/device.hpp"
#include "model/workload.hpp"

namespace cldyno {

std::vector<std::string> builtin_workloads();
// A path among the files that ship with the program.
std::string shipped_file(const std::string& name);
// Whether a TARGET is a kernel's file, and not a workload.
bool is_kernel_file(const std::string& target);

// The workload that its header names, or else an open one.
Workload workload_for(const Kernel& kernel);

// A built-in's name, a .toml file, or a folder with a workload.toml.
Workload find_workload(const std::string& target);

// OpenCL kernels first.
std::vector<std::string> kernel_names(const Workload& workload);
// One of the workload's kernels, or a .cl file. An OpenCL and an OpenMP kernel can share a name.
std::vector<Kernel> find_kernels(const Workload& workload, const std::string& name);
// Empty if the workload has no kernel for such a device.
std::string fastest_kernel(const Workload& workload, DeviceType type);

}  // namespace cldyno
