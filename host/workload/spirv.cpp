// Reading the kernels' signatures out of a SPIR-V module. Drivers don't tell them.
#include "workload/precompiled.hpp"

#include <cstring>
#include <set>
#include <span>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

using Words = std::span<const std::uint32_t>;

// The numbers are those of the SPIR-V specification.
enum Opcode : std::uint32_t {
  op_name = 5,
  op_entry_point = 15,
  op_type_int = 21,
  op_type_float = 22,
  op_type_vector = 23,
  op_type_struct = 30,
  op_type_pointer = 32,
  op_function = 54,
  op_function_parameter = 55,
  op_function_end = 56,
  op_decorate = 71,
};

[[noreturn]] void damaged_spirv(std::string_view what) {
  fail(Exit::usage, "the SPIR-V is damaged: {}; copy it again, or compile it again", what);
}

std::uint32_t operand(Words operands, std::size_t index) {
  if (index >= operands.size()) damaged_spirv("an instruction lacks an operand");
  return operands[index];
}

std::string literal_at(Words operands, std::size_t index) {
  operand(operands, index);
  const Words rest = operands.subspan(index);
  const std::string_view bytes(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

class SpirvReader {
 public:
  void read(std::uint32_t opcode, Words operands) {
    const auto id = [&](std::size_t index) { return operand(operands, index); };
    constexpr std::uint32_t parameter_attribute = 38;
    constexpr std::uint32_t no_write = 6;
    switch (opcode) {
      case op_name: names_[id(0)] = literal_at(operands, 1); break;
      case op_entry_point: entries_[id(1)] = literal_at(operands, 2); break;
      case op_type_int: types_[id(0)].type = integer_name(id(1)); break;
      case op_type_float: types_[id(0)].type = real_name(id(1)); break;
      case op_type_vector:
        types_[id(0)].type = types_[id(1)].type.substr(0, 8) + std::to_string(id(2));
        break;
      case op_type_struct: types_[id(0)].type = "struct"; break;
      case op_type_pointer: types_[id(0)] = {{}, types_[id(2)].type, space_of(id(1))}; break;
      case op_function:
        open_ = id(1);
        functions_[open_];
        break;
      case op_function_end: open_ = 0; break;
      case op_function_parameter: functions_[open_].emplace_back(id(0), id(1)); break;
      case op_decorate:
        if (id(1) == parameter_attribute && id(2) == no_write) read_only_.insert(id(0));
        break;
      default: break;
    }
  }

  Signature signature() {
    if (open_ != 0 || entries_.empty()) damaged_spirv("it is cut, or has no kernel");
    Signature all;
    for (const auto& [function, name] : entries_) {
      if (!functions_.contains(function)) damaged_spirv("it is cut");
      Entry& entry = all.emplace_back();
      entry.name = name;
      for (const auto& [type, id] : functions_[function]) {
        Parameter& parameter = entry.parameters.emplace_back(types_[type]);
        if (parameter.type.empty() && parameter.space == Space::value)
          parameter = {.name = {},
                       .type = "image or sampler",
                       .space = Space::opaque,
                       .image_or_sampler = true};
        if (is_identifier(names_[id])) parameter.name = names_[id];
        parameter.read_only = read_only_.contains(id) || parameter.space == Space::constant;
      }
    }
    return all;
  }

 private:
  using Space = Parameter::Space;

  static std::string integer_name(std::uint32_t bits) {
    if (bits <= 16) return bits == 8 ? "uchar" : "short";
    return bits == 32 ? "int" : "long";
  }

  static std::string real_name(std::uint32_t bits) {
    if (bits == 16) return "half";
    return bits == 32 ? "float" : "double";
  }

  // A struct by value is a pointer to private memory.
  static Space space_of(std::uint32_t storage) {
    if (storage == 0) return Space::constant;
    if (storage == 4) return Space::local;
    return storage == 5 ? Space::global : Space::value;
  }

  std::map<std::uint32_t, std::string> names_, entries_;
  std::map<std::uint32_t, Parameter> types_;
  std::map<std::uint32_t, std::vector<std::pair<std::uint32_t, std::uint32_t>>> functions_;
  std::set<std::uint32_t> read_only_;
  std::uint32_t open_ = 0;
};

}  // namespace

bool is_spirv(std::string_view bytes) { return bytes.starts_with("\x03\x02\x23\x07"); }

Signature signature_in_spirv(std::string_view bytes) {
  constexpr std::size_t header_words = 5;
  if (!is_spirv(bytes)) damaged_spirv("it does not start as SPIR-V does");
  if (bytes.size() % 4 != 0 || bytes.size() < 4 * header_words) damaged_spirv("it is cut");
  std::vector<std::uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  SpirvReader reader;
  for (Words rest = Words(words).subspan(header_words); !rest.empty();) {
    const std::size_t length = rest.front() >> 16;
    if (length == 0 || length > rest.size()) damaged_spirv("it is cut, within an instruction");
    reader.read(rest.front() & 0xFFFF, rest.subspan(1, length - 1));
    rest = rest.subspan(length);
  }
  return reader.signature();
}

}  // namespace cldyno
