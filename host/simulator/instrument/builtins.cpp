#include "simulator/instrument/builtins.hpp"

#include <cxxabi.h>
#include <array>
#include <bit>
#include <cstdlib>
#include <memory>
#include <regex>

#include "model/element.hpp"
#include "simulator/instrument/image_functions.hpp"
#include "simulator/instrument/recipes.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchain/llvm/llvm_questions.hpp"

namespace cldyno {
namespace {

struct ValueType {
  enum class Kind { number, event, truth, nothing };

  ElementType element{Scalar::i32};
  Kind kind = Kind::number;
  std::optional<AddressSpace> space{};  // of a pointer

  [[nodiscard]] std::string name() const {
    if (kind == Kind::number) return element.name();
    return kind == Kind::event ? "event_t" : kind == Kind::truth ? "bool" : "void";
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
  const auto row = static_cast<std::size_t>(std::countr_zero(static_cast<std::uint64_t>(bytes)));
  return integers.at(2 * row + (is_unsigned ? 1 : 0));
}

// LLVM's integers have no sign, so the sign is inferred from the function's name and first
// argument, and from `zeroext`.
ValueType result_type(const LlvmFunction& function, const std::string& name,
                      const ValueType& first) {
  const LlvmType& type = function.result;
  if (type.kind == LlvmType::Kind::none) return {{}, ValueType::Kind::nothing};
  if (type.kind == LlvmType::Kind::pointer) return {{}, ValueType::Kind::event};
  if (type.text == "i1") return {{}, ValueType::Kind::truth};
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

// The checker's library is compiled apart from the kernel, so its types need only have the right
// sizes. Each pointer is declared global, which tells it from those to the library's own variables.
ValueType for_checker(ValueType type) {
  if (type.kind == ValueType::Kind::event)
    type = {{Scalar::u64}, ValueType::Kind::number, type.space};
  if (type.space) type.space = AddressSpace::global;
  return type;
}

std::vector<ValueType> parameters_in(const std::string& declaration) {
  const std::size_t open = declaration.find('(');
  std::vector<ValueType> parameters;
  for (const std::string& text :
       split_list(declaration.substr(open + 1, declaration.size() - open - 2))) {
    if (!text.empty()) parameters.push_back(demangled_type(text));
  }
  return parameters;
}

void add_builtin(const LlvmFunction& function, Observed observed, Builtins& builtins) {
  const std::string& symbol = function.name;
  const std::string declaration = demangled(symbol);
  const std::string name = declaration.substr(0, declaration.find('('));
  auto parameters = parameters_in(declaration);
  const ValueType first = parameters.empty() ? ValueType() : parameters.front();
  const BuiltinRecipe recipe =
      recipe_for(name, is_real(first.element.scalar), mentions(declaration, "_Atomic"));
  if (recipe.empty() || name == declaration)
    fail(Exit::device, "it calls {}, which the simulator does not implement", name);

  ValueType result = result_type(function, name, first);
  if (observed == Observed::by_checker) {
    parameters = transformed(parameters, for_checker);
    result = for_checker(result);
  }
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
  builtin.meets = recipe.meets;
  builtin.is_barrier = recipe.meets && name.find("sub_group") == std::string::npos;
  const std::string heading = fmt::format("__attribute__(({})) {} builtin_{}({})",
                                          builtin.inlined ? "always_inline" : "noinline",
                                          result.name(), builtins.by_symbol.size(), join(declared));
  const std::size_t last = std::max<std::size_t>(parameters.size(), 1) - 1;
  source += fmt::format(
      "#undef LAST\n#undef THIRD\n#define LAST x{10}\n#define THIRD x{11}\n"
      "{0} __asm__(\"{1}\");\n{0} {{\n  typedef {2} T; typedef {3} U; typedef {4} R; typedef {5} "
      "Result; {6}\n"
      "  enum {{ N = {7}, TO_LOCAL = {8:d}, ARGUMENTS = {12} }};\n  {9}\n}}\n",
      heading, symbol, name_of(first.element.scalar),
      name_of(integer_of(size_of(first.element.scalar), true)), name_of(result.element.scalar),
      result.name(), types, lanes, first.space == AddressSpace::local,
      recipe.body.empty() ? lane_by_lane(recipe.lane, parameters) : recipe.body, last,
      std::min<std::size_t>(last, 2), parameters.size());
}

// clang turns to_global() and its like into calls of functions that are not overloaded.
bool add_pointer_test(const std::string& symbol, Builtins& builtins) {
  const std::map<std::string, AddressSpace> spaces{{"__to_global", AddressSpace::global},
                                                   {"__to_local", AddressSpace::local},
                                                   {"__to_private", AddressSpace::private_memory}};
  if (!spaces.contains(symbol)) return false;
  builtins.by_symbol[symbol] = {};
  builtins.source += fmt::format(
      "__attribute__((noinline)) {0} void* {1}(void* p) {{ return ({0} "
      "void*)(cldyno_space((ulong)p) "
      "== {2} ? (ulong)p : 0); }}\n",
      ValueType{.space = spaces.at(symbol)}.qualifier(), symbol,
      static_cast<int>(spaces.at(symbol)));
  return true;
}

}  // namespace

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain && symbol.starts_with("_Z") ? plain.get() : symbol;
}

std::set<std::string> meeting_functions(const LlvmModule& module, const Builtins& builtins) {
  std::set<std::string> meeting;
  for (const auto& [symbol, builtin] : builtins.by_symbol) {
    if (builtin.meets) meeting.insert(symbol);
  }
  return functions_leading_to(module, meeting);
}

Builtins builtins_for(const LlvmModule& module, Observed observed) {
  Builtins builtins{recipe_prelude(observed == Observed::by_checker), {}};
  for (const LlvmFunction& function : module.functions) {
    const std::string& symbol = function.name;
    if (function.body.empty() && !is_intrinsic(symbol) && symbol != "printf" &&
        !is_image_function(symbol) && !add_pointer_test(symbol, builtins))
      add_builtin(function, observed, builtins);
  }
  return builtins;
}

}  // namespace cldyno
