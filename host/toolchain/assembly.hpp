// The machine code in a device's binary, as text, and what can be counted in it.
#pragma once

#include "model/compilation.hpp"
#include "model/plan.hpp"

namespace cldyno {

struct Assembly {
  std::string text;
  std::vector<CodeSummary> summaries;
  std::vector<std::string> notices;
};

// Disassembles the kernel functions in `entries`. `launches` are those that the binary was compiled
// for, and may be empty.
Assembly disassemble(const Binary& binary, const Signature& entries,
                     const std::vector<Launch>& launches, double timeout_seconds);

// Counts x86-64 code. `text` is objdump's output, in AT&T syntax with relocations.
void count_x86(const std::string& text, CodeSummary& summary);

// Counts PTX code. `log` is the compiler's output under -cl-nv-verbose.
void count_ptx(const std::string& text, const std::string& log, CodeSummary& summary);

}  // namespace cldyno
