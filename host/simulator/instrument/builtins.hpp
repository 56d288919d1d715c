// OpenCL C's built-in functions, for a kernel that runs on the host. Only those that it calls are
// generated.
#pragma once

#include <set>

#include "toolchain/llvm/llvm_module.hpp"

namespace cldyno {

// Code is made either for the models of a machine, which need it optimised, or for the checker.
enum class Observed { by_machine, by_checker };

struct Builtin {
  double flops = 0;
  bool is_double = false;
  bool meets = false, is_barrier = false;  // it waits for other work-items, and for all its group
  bool inlined = false;  // it accesses memory, so it is inlined and counted in its caller
};

struct Builtins {
  std::string source;  // OpenCL C
  std::map<std::string, Builtin> by_symbol;
};

// Generates the built-in functions that the module declares, and throws for an unknown one.
Builtins builtins_for(const LlvmModule& module, Observed observed);

// Returns the module's own functions that wait for other work-items, directly or not.
std::set<std::string> meeting_functions(const LlvmModule& module, const Builtins& builtins);

// Returns a C++ symbol as its source has it, and any other as it is.
std::string demangled(const std::string& symbol);

}  // namespace cldyno
