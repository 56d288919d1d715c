// Buffers' initial values, computed on all cores and never held twice.
#pragma once

#include <string>
#include <vector>

#include "model/array.hpp"
#include "model/executor.hpp"
#include "model/plan.hpp"

namespace cldyno {

// Fills pieces of the padded buffer. Halo and padding get zeros.
Executor::Visitor filler(const std::vector<Buffer>& buffers, const std::string& name);

// The interior alone, rounded to the buffer's type and then converted to `scalar`.
Array fill_dense(const std::vector<Buffer>& buffers, const std::string& name, Scalar scalar);

struct Extremes {
  double min, max;
};
// For a plain random(low, high) these are its bounds. A value that is not finite is an Error.
Extremes extremes(const std::vector<Buffer>& buffers, const std::string& name);

// Equal for two buffers only if their padded contents are.
std::string content_key(const std::vector<Buffer>& buffers, const std::string& name);

}  // namespace cldyno
