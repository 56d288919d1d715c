// Passes a plan's arrays and values to the Python package.
#pragma once

#include "model/array.hpp"
#include "model/executor.hpp"
#include "support/caller.hpp"

namespace cldyno {

// Adds a buffer as the output of a kernel, and returns the function that takes its pieces.
// The buffer must be dense, and hold no structs.
Executor::Visitor add_dense_output(CallerRequest& request, const Buffer& buffer);
// Adds the values that the kernel has left in any buffer.
void add_output(CallerRequest& request, const Buffer& buffer, const Array& values);

// Returns the plan's steps, defines and variables as text, by name.
std::map<std::string, std::string> plan_values(const Plan& plan);

// Adds the values and the initial contents of the buffers that are on the device.
void add_inputs(CallerRequest& request, const std::map<std::string, std::string>& values,
                const std::vector<Buffer>& buffers);

}  // namespace cldyno
