// A parser for as much of LLVM's text as instrumenting needs. It handles both typed and opaque
// pointers.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/access.hpp"

namespace cldyno {

struct Instruction {
  explicit Instruction(std::string line);

  // These return the function and the arguments of a call instruction.
  [[nodiscard]] std::string callee() const;
  [[nodiscard]] std::vector<std::string> arguments() const;
  // Returns the metadata node that is attached as `kind`, such as "!dbg", or an empty string.
  [[nodiscard]] std::string attached(const std::string& kind) const;

  std::string text;
  std::string result;  // "%name", if it has one
  std::string opcode;
  std::vector<std::string> operands;  // each with its type and flags
  std::vector<std::string> values;    // the "%names" among those
};

struct BasicBlock {
  std::string label;
  std::vector<Instruction> instructions;
};

struct LlvmFunction {
  std::string heading, name;
  std::vector<BasicBlock> blocks;
};

struct LlvmType {
  std::int64_t scalar_bytes = 0, lanes = 1;
};

// Returns the first type that the text names. A pointer counts as a 64-bit integer.
LlvmType first_type_in(const std::string& text);

class LlvmModule {
 public:
  explicit LlvmModule(const std::string& text);

  // Sets the file and the line from a location's or a loop's node, if that has them.
  void locate(const std::string& node, Site& site) const;
  [[nodiscard]] std::string text() const;

  std::vector<LlvmFunction> functions;

 private:
  // Returns a field of a metadata node, such as "!7", "12" or a quoted name. It is empty if the
  // node has no such field.
  [[nodiscard]] std::string field(const std::string& node, const std::string& name) const;

  std::string before_, after_;  // the lines outside functions
  std::map<std::string, std::string> nodes_;
};

}  // namespace cldyno
