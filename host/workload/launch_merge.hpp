// Combining the launch keys of a workload, a header and the flags, and asking what they hold.
#pragma once

#include "model/workload.hpp"

namespace cldyno {

// `over` wins wherever both say something. Requirements add up.
LaunchSpec merge(LaunchSpec under, const LaunchSpec& over);

// Appends those of the files that the launch does not have yet.
void add_preludes(const std::vector<std::string>& preludes, LaunchSpec& launch);

bool has_geometry(const LaunchSpec& launch);

// Returns every value in it, for finding out which names are used.
std::vector<Value> values_in(const LaunchSpec& launch);

}  // namespace cldyno
