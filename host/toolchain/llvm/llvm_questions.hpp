// The questions that cldyno asks of a parsed LLVM module.
#pragma once

#include "model/access.hpp"
#include "model/inspection.hpp"
#include "model/program.hpp"
#include "toolchain/llvm/llvm_module.hpp"

namespace cldyno {

// Reads the kernels' signatures from their metadata.
Signature signature_of(const LlvmModule& module);

// Returns the names of a kernel and of all that it calls, directly or not.
std::vector<std::string> functions_reached(const LlvmModule& module, const std::string& entry);

// Returns the names of the variables in the global address space that are not constant.
std::vector<std::string> writable_globals(const LlvmModule& module);

// Returns the size of the __local variables of a kernel and of those that it calls, with the
// padding between them.
std::int64_t local_bytes_of(const LlvmModule& module, const std::string& entry);

// Returns the values of the named global array of 64-bit integers.
std::vector<std::uint64_t> array_values(const LlvmModule& module, const std::string& name);

// Returns whether any vector shuffle or swizzle picks this lane.
bool shuffles_lane(const LlvmModule& module, int lane);

// Returns the line of an instruction's location or loop. Only code that was inlined has one.
std::optional<SourceLine> inlined_line(const LlvmModule& module, std::string_view node);

struct LlvmAccess {
  const LlvmOperand& pointer;
  AccessKind kind;
  std::int64_t bytes;  // 0 if it is not a constant
};
std::vector<LlvmAccess> accesses_of(const LlvmInstruction& instruction);

bool is_multiply_add(const LlvmInstruction& instruction);

// Returns whether a report quotes both a load and an atomic operation, with their locations.
bool quotes_load_and_atomic(std::string_view report);

// Returns the text without all that ties it to SPIR. It calls `printf_name` instead of printf.
std::string llvm_for_host(std::string text, const std::string& printf_name);

}  // namespace cldyno
