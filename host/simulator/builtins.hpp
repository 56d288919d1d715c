// OpenCL C's built-in functions, for a kernel that runs on the host. Only those that it calls are
// generated. Their values matter where they lead to an address or a branch, so they need not be
// exact.
#pragma once

#include <map>
#include <string>

namespace cldyno {

struct Builtin {
  double flops = 0;
  bool is_double = false, is_barrier = false;
  bool inlined = false;  // it reaches memory, so it becomes part of its caller and is counted there
};

struct Builtins {
  std::string source;  // OpenCL C
  std::map<std::string, Builtin> by_symbol;
};

// For the functions that this LLVM text declares. One that is not known is an Error.
Builtins builtins_for(const std::string& llvm);

}  // namespace cldyno
