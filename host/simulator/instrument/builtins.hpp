// OpenCL C's built-in functions, for a kernel that runs on the host. Only those that it calls are
// generated. Their values matter where they lead to an address or a branch, so they need not be
// exact.
#pragma once

#include "toolchain/llvm/llvm_module.hpp"

namespace cldyno {

struct Builtin {
  double flops = 0;
  bool is_double = false, is_barrier = false;
  bool inlined = false;  // it accesses memory, so it is inlined and counted in its caller
};

struct Builtins {
  std::string source;  // OpenCL C
  std::map<std::string, Builtin> by_symbol;
};

// Generates the built-in functions that the module declares, and throws for an unknown one.
Builtins builtins_for(const LlvmModule& module);

}  // namespace cldyno
