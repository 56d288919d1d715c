// Counting the instructions in one kernel function's assembly.
#pragma once

#include "model/compilation.hpp"

namespace cldyno {

// Counts x86-64 code. `text` is objdump's output, in AT&T syntax with relocations.
void count_x86(const std::string& text, CodeSummary& summary);

// Counts PTX code. `log` is the compiler's output under -cl-nv-verbose.
void count_ptx(const std::string& text, const std::string& log, CodeSummary& summary);

}  // namespace cldyno
