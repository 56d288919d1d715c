// Rewriting a kernel's unoptimised LLVM text for the checker. Each pointer becomes a TaggedPointer,
// and each access asks the checker for the real address.
#pragma once

#include "model/inspection.hpp"
#include "simulator/instrument/builtins.hpp"

namespace cldyno {

// A CodeVariable is one that the code declares. Variable i is array i + 1 of a TaggedPointer.
struct CodeVariable {
  std::string name;
  AddressSpace space = AddressSpace::private_memory;
  std::int64_t bytes = 0;
  Shape extents;  // of an array, outermost first
  bool read_only = false;
};

struct GuardedCode {
  static constexpr std::size_t most_sites = 1 << 14;

  // An access in a built-in function has site 0, which stands for that function's call.
  std::vector<SourceLine> sites{{}};
  std::vector<CodeVariable> variables;
  bool lowers_alignments = false;  // the source may, so only clang knows what an access needs
};

// The code exports this array, which has the address of each program-scope variable's initial
// value, in the order of GuardedCode::variables.
constexpr const char* initial_values_symbol = "cldyno_initial_values";

// These return the rewritten text of a program, and of the built-in functions that it calls.
std::string guard_program(const LlvmModule& module, const Builtins& builtins, GuardedCode& code);
std::string guard_builtins(const LlvmModule& module);

}  // namespace cldyno
