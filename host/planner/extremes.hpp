// The smallest and largest initial values of buffers, as names for expressions.
#pragma once

#include <vector>

#include "expr/scope.hpp"
#include "model/workload.hpp"

namespace cldyno {

// Adds NAME.min and NAME.max for each buffer. Each may take a pass over all values, so it is
// computed on first use. They need no margin, whose width can therefore follow from them.
// A buffer that fits neither the host's memory nor `device_bytes` is refused, and not read.
void define_extremes(std::vector<BufferSpec> specs, const Bindings& fills,
                     std::int64_t device_bytes, Scope& scope);

}  // namespace cldyno
