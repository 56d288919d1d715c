// The questions that cldyno asks of a parsed LLVM module.
#pragma once

#include <set>

#include "model/access.hpp"
#include "model/inspection.hpp"
#include "model/program.hpp"
#include "toolchain/llvm/llvm_module.hpp"

namespace cldyno {

// Reads the kernels' signatures from their metadata.
Signature signature_of(const LlvmModule& module);

// Returns the names of a kernel and of all that it calls, directly or not.
std::vector<std::string> functions_reached(const LlvmModule& module, const std::string& entry);

// Returns the other functions that call one of these, directly or not.
std::set<std::string> functions_leading_to(const LlvmModule& module,
                                           const std::set<std::string>& callees);

// Returns the names of the variables in the global address space that are not constant.
std::vector<std::string> writable_globals(const LlvmModule& module);

// Returns the size of the __local variables of a kernel and of those that it calls, with the
// padding between them.
std::int64_t local_bytes_of(const LlvmModule& module, const std::string& entry);

// Returns the values of the named global array of 64-bit integers.
std::vector<std::uint64_t> array_values(const LlvmModule& module, const std::string& name);

// Returns the source line of an instruction's location or loop.
std::optional<SourceLine> source_line(const LlvmModule& module, std::string_view node);

struct LlvmAccess {
  const LlvmOperand& pointer;
  AccessKind kind;
  std::int64_t bytes;  // 0 if it is not a constant
};
std::vector<LlvmAccess> accesses_of(const LlvmInstruction& instruction);

bool is_multiply_add(const LlvmInstruction& instruction);

// Returns the instructions of a function by the names of their results.
using LlvmMakers = std::map<std::string_view, const LlvmInstruction*>;
LlvmMakers makers_in(const std::vector<LlvmBlock>& blocks);

// Returns the memory that a pointer is to. A generic one is followed back to its cast, and counts
// as global if there is none.
AddressSpace space_behind(const LlvmModule& module, const LlvmMakers& makers,
                          const LlvmOperand& pointer);

// Returns whether a function is provided by LLVM itself.
bool is_intrinsic(std::string_view function);

bool has_constructors(const LlvmModule& module);

// Returns the text without the functions that are not named.
std::string with_only(const LlvmModule& module, const std::set<std::string>& functions);

// Returns the size that a kernel's attribute requires of its sub-groups, or 0.
std::int64_t required_sub_group(const LlvmModule& module, const LlvmFunction& kernel);

// Returns the text without all that ties it to SPIR. It calls `printf_name` instead of printf.
std::string llvm_for_host(std::string text, const std::string& printf_name);

// Returns the text with structs passed as plain pointers, so that each function must copy its own.
std::string without_struct_copies(std::string_view text);

}  // namespace cldyno
