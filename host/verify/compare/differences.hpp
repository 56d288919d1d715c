// Comparing an output with what is expected, value by value.
#pragma once

#include "verify/compare/tolerance.hpp"
#include "worker/device/buffer_reader.hpp"

namespace cldyno {

Differences compare_output(const BufferReader& read, const Buffer& buffer, const Expected& expected,
                           const Bound& bound);

// Adds one output's differences to the summary of its run.
void add_to_summary(const Buffer& buffer, const Differences& found, ErrorSummary& errors);

}  // namespace cldyno
