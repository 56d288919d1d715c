#include "simulator/builtins.hpp"

#include <cxxabi.h>
#include <array>
#include <bit>
#include <cstdlib>
#include <memory>
#include <regex>

#include "model/element.hpp"
#include "simulator/builtin_table.hpp"
#include "simulator/image_functions.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// In each function T is the first argument's scalar type, U the unsigned integer of its size, R the
// result's scalar type and N the most lanes. W and UW are wide enough for any product. P0 and
// SPACE0 describe the first argument, and so on.
constexpr const char* builtin_prelude = R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
ulong cldyno_ask(uint what, uint axis);
void cldyno_barrier(void);
typedef _ExtInt(128) W;
typedef unsigned _ExtInt(128) UW;
#define BITS (8 * (int)sizeof(T))
#define AS(type, value) __builtin_astype(value, type)
#define EACH for (int i = 0; i < N; ++i)
#define AT(x) ((T*)&x)[i]
#define TRUTH(test) ((test) ? (N == 1 ? 1 : -1) : 0)
#define TOP ((W)(~0UL >> (64 - 8 * sizeof(R) + ((R)-1 < 0))))
#define SATURATED(v) ((v) > TOP ? TOP : (v) < (R)~TOP ? (R)~TOP : (v))
#define LINEAR_ID(id, size) \
  ((cldyno_ask(id, 2) * cldyno_ask(size, 1) + cldyno_ask(id, 1)) * cldyno_ask(size, 0) + cldyno_ask(id, 0))
#define SHARED_LOOP \
  for (ulong i = LINEAR_ID(1, 4); i < x2; i += cldyno_ask(4, 0) * cldyno_ask(4, 1) * cldyno_ask(4, 2))
)";

struct ValueType {
  enum class Kind { number, event, nothing };

  ElementType element{Scalar::i32};
  Kind kind = Kind::number;
  std::optional<AddressSpace> space{};  // of a pointer

  [[nodiscard]] std::string name() const {
    if (kind == Kind::number) return element.name();
    return kind == Kind::event ? "event_t" : "void";
  }
  [[nodiscard]] const char* qualifier() const {
    constexpr std::array names{"__private", "__global", "__constant", "__local", "__generic"};
    return space ? names.at(static_cast<std::size_t>(*space)) : "";
  }
};

// Parses a type as the demangler prints it: "unsigned int __vector(4) const AS1*". Enumerations
// become ints.
ValueType demangled_type(const std::string& text) {
  static const std::regex value(R"(^((unsigned |signed )?\w+)( __vector\((\d+)\))?)");
  ValueType type;
  std::smatch match;
  std::regex_search(text, match, value);
  type.element = parse_element_type(match.str(1)).value_or(type.element);
  if (match[4].matched) type.element.lanes = std::stoi(match[4]);
  if (mentions(text, "ocl_event")) type.kind = ValueType::Kind::event;
  if (!contains(text, '*')) return type;
  const auto mark = text.find(" AS");
  type.space = static_cast<AddressSpace>(mark == std::string::npos ? 0 : text[mark + 3] - '0');
  return type;
}

Scalar integer_of(std::int64_t bytes, bool is_unsigned) {
  constexpr std::array integers{Scalar::i8,  Scalar::u8,  Scalar::i16, Scalar::u16,
                                Scalar::i32, Scalar::u32, Scalar::i64, Scalar::u64};
  return integers.at(2 * std::countr_zero(static_cast<std::size_t>(bytes)) + (is_unsigned ? 1 : 0));
}

// LLVM's integers have no sign, so the sign is inferred from the function's name and first
// argument, and from `zeroext`.
ValueType result_type(const LlvmFunction& function, const std::string& name,
                      const ValueType& first) {
  const LlvmType& type = function.result;
  if (type.kind == LlvmType::Kind::none) return {{}, ValueType::Kind::nothing};
  if (type.kind == LlvmType::Kind::pointer) return {{}, ValueType::Kind::event};
  const std::int64_t bytes = type.bytes / type.lanes;
  if (type.kind == LlvmType::Kind::real)
    return {{bytes == 2 ? Scalar::f16 : bytes == 4 ? Scalar::f32 : Scalar::f64, type.lanes}};
  const bool is_unsigned = name.starts_with("convert_")
                               ? name.starts_with("convert_u")
                               : function.zero_extends_result || first.name().starts_with('u');
  return {{integer_of(bytes, is_unsigned), type.lanes}};
}

std::string lane_by_lane(const std::string& expression, const std::vector<ValueType>& parameters) {
  std::string before;
  std::string take;
  std::string give;
  std::string after;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const ValueType& type = parameters[i];
    const std::string scalar = name_of(type.element.scalar);
    const char letter = static_cast<char>('a' + i);
    if (!type.space) {
      take += fmt::format("{0} {1} = (({0}*)&x{2})[{3}]; ", scalar, letter, i,
                          type.element.lanes > 1 ? "i" : "0");
      continue;
    }
    before = fmt::format("P{} out; ", i);
    take += fmt::format("{} {}; ", scalar, letter);
    give = fmt::format("(({}*)&out)[i] = {}; ", scalar, letter);
    after = fmt::format("*x{} = out; ", i);
  }
  return fmt::format("Result r; {}EACH {{ {}((R*)&r)[i] = (R)({}); {}}} {}return r;", before, take,
                     expression, give, after);
}

void add_builtin(const LlvmFunction& function, Builtins& builtins) {
  const std::string& symbol = function.name;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string declaration = plain ? plain.get() : symbol + "()";
  const std::size_t open = declaration.find('(');
  const std::string name = declaration.substr(0, open);
  std::vector<ValueType> parameters;
  for (const std::string& text :
       split_list(declaration.substr(open + 1, declaration.size() - open - 2))) {
    if (!text.empty()) parameters.push_back(demangled_type(text));
  }
  const ValueType first = parameters.empty() ? ValueType() : parameters.front();
  const Recipe recipe = recipe_for(name, is_real(first.element.scalar));
  if (recipe.lane.empty() && recipe.body.empty())
    fail(Exit::device, "it calls {}, which the simulator does not implement", name);

  const ValueType result = result_type(function, name, first);
  Builtin& builtin = builtins.by_symbol[symbol];
  std::int64_t lanes = result.element.lanes;
  std::vector<std::string> declared;
  std::string types;
  std::string& source = builtins.source;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const ValueType& type = parameters[i];
    lanes = std::max(lanes, type.element.lanes);
    declared.push_back(
        fmt::format("{} {}{} x{}", type.qualifier(), type.name(), type.space ? "*" : "", i));
    types += fmt::format("typedef {} P{}; ", type.name(), i);
    if (type.space)
      source += fmt::format("#undef SPACE{0}\n#define SPACE{0} {1}\n", i, type.qualifier());
    builtin.inlined = builtin.inlined || (type.space && type.kind == ValueType::Kind::number);
  }
  builtin.flops = recipe.flops * static_cast<double>(lanes);
  builtin.is_double = first.element.scalar == Scalar::f64;
  builtin.is_barrier = mentions(recipe.body, "cldyno_barrier");
  const std::string heading = fmt::format("__attribute__(({})) {} builtin_{}({})",
                                          builtin.inlined ? "always_inline" : "noinline",
                                          result.name(), builtins.by_symbol.size(), join(declared));
  source += fmt::format(
      "{0} __asm__(\"{1}\");\n{0} {{\n  typedef {2} T; typedef {3} U; typedef {4} R; typedef {5} "
      "Result; {6}\n"
      "  enum {{ N = {7}, TO_LOCAL = {8:d} }};\n  {9}\n}}\n",
      heading, symbol, name_of(first.element.scalar),
      name_of(integer_of(size_of(first.element.scalar), true)), name_of(result.element.scalar),
      result.name(), types, lanes, first.space == AddressSpace::local,
      recipe.body.empty() ? lane_by_lane(recipe.lane, parameters) : recipe.body);
}

}  // namespace

Builtins builtins_for(const LlvmModule& module) {
  Builtins builtins{builtin_prelude, {}};
  for (const LlvmFunction& function : module.functions) {
    if (function.body.empty() && function.name.starts_with("_Z") &&
        !is_image_function(function.name))
      add_builtin(function, builtins);
  }
  return builtins;
}

}  // namespace cldyno
