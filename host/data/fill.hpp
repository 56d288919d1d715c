// Buffers' initial values, computed on all cores without a second copy in memory.
#pragma once

#include <string>
#include <vector>

#include "model/array.hpp"
#include "model/executor.hpp"

namespace cldyno {

// Returns a visitor that fills pieces of the padded buffer. Halo and padding get zeros, and a
// margin the values at the edge of the interior.
Executor::Visitor filler(const std::vector<Buffer>& buffers, const std::string& name);

// Returns all that filler() gives, for a small buffer.
std::vector<std::uint8_t> initial_bytes(const Buffer& buffer);

// Returns the initial values without halo or padding, rounded to the buffer's type and then
// converted to `scalar`.
Array fill_dense(const std::vector<Buffer>& buffers, const std::string& name, Scalar scalar);

struct Extremes {
  double min, max;
};
// Returns the smallest and largest initial value, or the bounds of a plain random(low, high). It
// throws if a value is not finite.
Extremes extremes(const std::vector<Buffer>& buffers, const std::string& name);

// Returns a key that is equal for two buffers only if their initial values are.
std::string values_key(const std::vector<Buffer>& buffers, const std::string& name);
// Returns a key for where a buffer's values lie in a device's memory.
std::string layout_key(const Buffer& buffer);
// Returns a key that is equal for two buffers only if their initial bytes on a device are.
std::string content_key(const std::vector<Buffer>& buffers, const std::string& name);

}  // namespace cldyno
