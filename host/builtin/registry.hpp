// Each workload's built-in functions. To add one, declare it here and list it in registry.cpp.
#pragma once

#include <vector>

#include "builtin/function.hpp"

namespace cldyno {

std::vector<Function> iso3dfd_kernels();
Function iso3dfd_reference();

Function triad_kernel();
Function triad_reference();

Function modulate_kernel();
Function modulate_reference();

Function copy_kernel();
Function copy_reference();

Function vecadd_kernel();
Function vecadd_reference();

Function acosh_kernel();
Function acosh_reference();

Function blur_reference();

std::vector<Function> probe_kernels();

}  // namespace cldyno
