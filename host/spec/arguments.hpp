// Binding a kernel's arguments, by name, to the workload's buffers and variables.
#pragma once

#include "spec/resolve.hpp"

namespace cldyno {

// The one called `name`; without a name, the only one.
const Entry& choose_entry(const Kernel& kernel, const std::vector<Entry>& entries,
                          const std::string& name);

// Also marks the buffers that go to the device, and those that a step may change.
void bind_arguments(const Setup& setup, const Entry& entry, Draft& draft);

}  // namespace cldyno
