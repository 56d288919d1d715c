// Counting in one kernel function's assembly.
#pragma once

#include "model/compilation.hpp"

namespace cldyno {

// From objdump, in AT&T syntax with relocations.
void count_x86(const std::string& text, CodeSummary& summary);

// `log` is the compiler's, from -cl-nv-verbose.
void count_ptx(const std::string& text, const std::string& log, CodeSummary& summary);

}  // namespace cldyno
