// Questions about how unoptimised LLVM text uses memory.
#pragma once

#include <set>

#include "toolchain/llvm/llvm_questions.hpp"

namespace cldyno {

// Returns the names of a function's variables that cannot be misused: they are only loaded and
// stored whole, and every path stores them before it loads them.
std::set<std::string_view> plain_variables(const std::vector<LlvmBlock>& blocks,
                                           const LlvmMakers& makers);

// Returns whether the instruction only tells the optimiser what to assume.
bool is_hint(const LlvmInstruction& instruction);
// Returns the variable that comes into scope at the instruction, or nothing.
std::string_view scope_started(const LlvmInstruction& instruction, const LlvmMakers& makers);

struct Subscript {
  const LlvmOperand& index;
  std::int64_t length;
};
// Returns the subscripts of arrays that lead to a pointer, except for the first of a private
// variable.
std::vector<Subscript> inner_subscripts(const LlvmOperand& pointer, const LlvmMakers& makers);

// clang reads some lanes of a vector by loading it whole. It assigns to some by loading it,
// changing them and storing it. This returns the lanes that such loads and stores are meant for.
using AccessedLanes = std::map<const LlvmInstruction*, std::vector<std::int64_t>>;
AccessedLanes accessed_lanes(const LlvmModule& module, const std::vector<LlvmBlock>& blocks,
                             const LlvmMakers& makers);

struct ByteRange {
  std::int64_t offset, bytes;
};
// Returns the members of a copied struct, or nothing if they are not known.
std::vector<ByteRange> copied_fields(const LlvmModule& module, const LlvmInstruction& copy);

// A seeded update is one that a plain read may precede, as a guess: min, max, and, or and exchange.
enum class Atomicity { none, load, update, seeded_update, compare_and_swap };
Atomicity atomicity_of(const LlvmInstruction& instruction);

bool is_volatile_load(const LlvmInstruction& instruction);
bool is_fill(const LlvmInstruction& instruction);
bool is_inline_assembly(const LlvmInstruction& instruction);

// clang stores a vector of 3 as one of 4, whose last lane is undefined. This returns the edit that
// makes it a copy of the third.
std::optional<LlvmEdit> defined_last_lane(const LlvmModule& module, const LlvmInstruction& shuffle);

// Returns the text of a pointer to a variable's type, with this number as its value.
std::string pointer_constant(std::uint64_t address, const LlvmType& type, AddressSpace space);
std::string pointer_type(const LlvmType& type, AddressSpace space);

}  // namespace cldyno
