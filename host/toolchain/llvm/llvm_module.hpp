// The parser of LLVM's text, as clang 14 and later write it for SPIR, with typed or opaque
// pointers. Every string_view here is a part of the module's text, and lives as long as the module.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cldyno {

// These have SPIR's numbers.
enum class AddressSpace { private_memory, global, constant, local, generic };

constexpr std::int64_t aligned_size(std::int64_t bytes, std::int64_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

struct LlvmType {
  // A vector has the kind of its lanes. Images, samplers and events are pointers.
  enum class Kind { none, integer, real, pointer, aggregate };

  // Returns the room that a variable takes, which for a vector of 3 is that of 4.
  [[nodiscard]] std::int64_t padded_bytes() const { return aligned_size(bytes, alignment); }

  Kind kind = Kind::none;
  std::int64_t bytes = 0;  // that a load or a store touches
  std::int64_t alignment = 1, lanes = 1;
  AddressSpace space = AddressSpace::private_memory;  // that a pointer points into
  std::string_view text{};
  std::vector<std::int64_t> extents{};  // of an array, outermost first
};

struct LlvmOperand {
  [[nodiscard]] bool is_computed() const { return value.starts_with('%'); }
  // Returns whether it is an element of a global variable, at a constant index.
  [[nodiscard]] bool is_fixed_element() const { return value.starts_with("getelementptr"); }
  // Returns the value without its sigil, quotes and escapes.
  [[nodiscard]] std::string unquoted() const;

  std::string_view keywords;  // those before the type
  LlvmType type;
  std::string_view value;
  std::string_view attributes{};  // those between the type and the value
};

// An LlvmEdit replaces a part of the module's text, which may be empty.
struct LlvmEdit {
  std::string_view place;
  std::string code;
};

// Instructions that nothing needs to tell apart share an Opcode.
enum class Opcode {
  other,
  allocate,
  address,
  pointer_cast,
  load,
  store,
  atomic,
  real_arithmetic,
  integer_arithmetic,
  integer_division,
  real_comparison,
  integer_comparison,
  shuffle,
  phi,
  call,
  branch,
  multiway_branch
};

struct LlvmInstruction {
  [[nodiscard]] LlvmEdit before(const std::string& lines) const {
    return {text.substr(0, 0), lines};
  }
  [[nodiscard]] LlvmEdit after(const std::string& line) const {
    return {text.substr(text.size()), "\n" + line};
  }

  std::string_view text, result;
  std::string_view word;  // that names its operation
  Opcode opcode = Opcode::other;
  std::string callee;
  std::vector<LlvmOperand> operands;        // of a call, its arguments
  std::vector<std::string_view> names;      // of all that it uses, except the callee
  std::string_view location, loop, fields;  // its metadata nodes, if it has them
  std::int64_t alignment = 1;
  bool nontemporal = false;
};

struct LlvmBlock {
  std::vector<LlvmInstruction> instructions;
  std::vector<std::size_t> successors;  // a branch takes the first if its condition holds
};

struct LlvmFunction {
  std::string name;
  LlvmType result;
  std::vector<LlvmOperand> parameters;
  bool is_kernel = false, zero_extends_result = false;
  std::string_view heading, body;  // a declaration has no body
};

struct LlvmGlobal {
  std::string name;
  LlvmOperand content;
  AddressSpace space = AddressSpace::private_memory;
  std::int64_t alignment = 1;
  std::string_view symbol{};              // its name as the text has it
  std::vector<std::string_view> names{};  // that its content uses
};

// Function bodies and metadata are parsed only on request. Malformed text may throw an Error.
class LlvmModule {
 public:
  explicit LlvmModule(std::string text);
  LlvmModule(const LlvmModule&) = delete;
  LlvmModule& operator=(const LlvmModule&) = delete;

  [[nodiscard]] std::vector<LlvmBlock> blocks_of(const LlvmFunction& function) const;
  // Returns the instructions of one kind, from all functions.
  [[nodiscard]] std::vector<LlvmInstruction> instructions(Opcode opcode) const;
  [[nodiscard]] LlvmInstruction instruction(std::string_view text) const;
  // Returns the elements of a constant array or vector, or of a metadata node such as "!7".
  [[nodiscard]] std::vector<LlvmOperand> elements_of(std::string_view value) const;
  // Returns the elements of a function's metadata, such as "!kernel_arg_name".
  [[nodiscard]] std::vector<LlvmOperand> attached(const LlvmFunction& function,
                                                  std::string_view kind) const;
  // Returns a field of a debug node, such as "line:". Its value is empty if there is none.
  [[nodiscard]] LlvmOperand field(std::string_view node, std::string_view name) const;
  // Returns the type of the struct that a parameter gets a copy of, or else one of the kind `none`.
  [[nodiscard]] LlvmType copied_type(const LlvmOperand& parameter) const;
  // Returns the text with the edits, which must not overlap. Those at one place keep their order.
  [[nodiscard]] std::string edited(std::vector<LlvmEdit> edits) const;

  std::vector<LlvmGlobal> globals;
  std::vector<LlvmFunction> functions;

 private:
  using Terms = std::span<const std::string_view>;

  void add_global(std::string_view name, std::string_view definition);
  void add_function(std::string_view heading, std::string_view body);
  [[nodiscard]] LlvmOperand operand(std::string_view text, int depth = 0) const;
  [[nodiscard]] LlvmType type_of(Terms terms, int depth) const;
  [[nodiscard]] LlvmType composite_type(std::string_view text, int depth) const;

  std::string text_;
  std::map<std::string_view, std::string_view> definitions_;  // of named types and metadata nodes
  mutable std::map<std::string_view, LlvmType> named_types_;  // those laid out so far
};

}  // namespace cldyno
