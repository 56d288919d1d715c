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

// Of these kernel functions. The binary was taken for `launches`, which may be none.
Assembly disassemble(const Binary& binary, const Signature& entries,
                     const std::vector<Launch>& launches, double timeout_seconds);

}  // namespace cldyno
