// Comparing a device's output with the reference's, point by point.
#pragma once

#include "model/array.hpp"
#include "model/executor.hpp"

namespace cldyno {

struct Expected {
  Array values{};
  std::int64_t unchanged = 0;  // values that a reference kernel left as they were
  double scale = 0;            // the magnitude that rounding errors are in proportion to
};

// Keeps the reference's result in the buffer's own type, which halves the memory for floats,
// unless errors are to be counted in ULP.
Expected make_expected(const Plan& plan, const Check& check, const Buffer& buffer,
                       const Array& exact);

// Reads the buffer from the device, and adds what it finds to the verdict.
void compare_output(Executor& executor, const Plan& plan, const Buffer& buffer,
                    const Expected& expected, Verdict& verdict);

// Throws if the kernel has changed a buffer that is neither an output nor swapped. With
// `declared_const` it checks the buffers that the kernel declares read-only, which a cast can still
// change. Otherwise it checks the others.
void check_inputs_kept(Executor& executor, const Plan& plan, const std::vector<Buffer>& buffers,
                       bool declared_const);

}  // namespace cldyno
