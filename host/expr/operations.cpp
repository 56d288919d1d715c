#include "expr/operations.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <functional>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/vectorised.hpp"

namespace cldyno {
namespace {

using Int = std::int64_t;
using Yields = Operation::Yields;

[[noreturn]] void overflow(Int a, char op, Int b) {
  fail(Exit::usage, "{} {} {} overflows 64 bits; write one side as a float", a, op, b);
}

Int add(Int a, Int b) {
  Int result = 0;
  if (__builtin_add_overflow(a, b, &result)) overflow(a, '+', b);
  return result;
}

Int subtract(Int a, Int b) {
  Int result = 0;
  if (__builtin_sub_overflow(a, b, &result)) overflow(a, '-', b);
  return result;
}

Int multiply(Int a, Int b) {
  Int result = 0;
  if (__builtin_mul_overflow(a, b, &result)) overflow(a, '*', b);
  return result;
}

Int divide(Int a, Int b) {
  if (b == 0) fail(Exit::usage, "{} is divided by zero", a);
  return b == -1 ? subtract(0, a) : a / b;
}

Int modulo(Int a, Int b) { return a - divide(a, b) * b; }

// fmod() is many times as slow as the division of whole numbers, such as indices.
double remainder_of(double a, double b) {
  constexpr double largest = 0x1p31;
  const bool fits = a >= 0 && a < largest && b >= 1 && b < largest;
  if (!fits) return std::fmod(a, b);
  const auto whole_a = static_cast<std::uint32_t>(a);
  const auto whole_b = static_cast<std::uint32_t>(b);
  return whole_a == a && whole_b == b ? whole_a % whole_b : std::fmod(a, b);
}

Int ceil_div(Int a, Int b) {
  const Int rest = modulo(a, b);
  return divide(a, b) + static_cast<Int>(rest != 0 && (rest > 0) == (b > 0));
}

template <class Function>
CLDYNO_VECTORISED void apply_to_block(double* left, const double* right, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) left[i] = Function{}(left[i], right[i]);
}

template <class Function>
constexpr Operation::Block binary(Function /*stateless*/) {
  return [](double* left, const double* right, std::size_t count) {
    apply_to_block<Function>(left, right, count);
  };
}

template <class Function>
constexpr Operation::Block unary(Function /*stateless*/) {
  return binary([](double a, double) { return Function{}(a); });
}

template <class Test>
constexpr Operation predicate(std::string_view name, Test test) {
  return {name, 2, Yields::integer, binary(test), [](Int a, Int b) -> Int { return Test{}(a, b); }};
}

template <class Function>
constexpr Operation either(std::string_view name, Function function) {
  return {name, 2, Yields::like_arguments, binary(function),
          [](Int a, Int b) -> Int { return Function{}(a, b); }};
}

template <class Function>
constexpr Operation math(std::string_view name, Function function) {
  return {name, 1, Yields::real, unary(function), nullptr};
}

Int unchanged(Int a, Int /*unused*/) { return a; }

const auto& operations() {
  constexpr auto same = Yields::like_arguments;
  static const std::array table{
      Operation{"+", 2, same, binary(std::plus{}), add},
      Operation{"-", 2, same, binary(std::minus{}), subtract},
      Operation{"*", 2, same, binary(std::multiplies{}), multiply},
      Operation{"/", 2, same, binary(std::divides{}), divide},
      Operation{"%", 2, same, binary([](double a, double b) { return remainder_of(a, b); }),
                modulo},
      predicate("<", std::less{}),
      predicate("<=", std::less_equal{}),
      predicate(">", std::greater{}),
      predicate(">=", std::greater_equal{}),
      predicate("==", std::equal_to{}),
      predicate("!=", std::not_equal_to{}),
      predicate("&&", [](auto a, auto b) { return a != 0 && b != 0; }),
      predicate("||", [](auto a, auto b) { return a != 0 || b != 0; }),
      either("min", [](auto a, auto b) { return std::min(a, b); }),
      either("max", [](auto a, auto b) { return std::max(a, b); }),
      Operation{"ceil_div", 2, Yields::integer,
                binary([](double a, double b) { return std::ceil(a / b); }), ceil_div},
      // A local size of 0 leaves the choice to the driver, which needs no rounding.
      Operation{"round_up", 2, same,
                binary([](double a, double b) { return std::ceil(a / b) * b; }),
                [](Int a, Int b) { return b == 0 ? a : multiply(ceil_div(a, b), b); }},
      Operation{"abs", 1, same, unary([](double a) { return std::abs(a); }),
                [](Int a, Int) { return a < 0 ? subtract(0, a) : a; }},
      Operation{"floor", 1, Yields::integer, unary([](double a) { return std::floor(a); }),
                unchanged},
      Operation{"ceil", 1, Yields::integer, unary([](double a) { return std::ceil(a); }),
                unchanged},
      Operation{"pow", 2, Yields::real, binary([](double a, double b) { return std::pow(a, b); }),
                nullptr},
      math("sqrt", [](double a) { return std::sqrt(a); }),
      math("exp", [](double a) { return std::exp(a); }),
      math("log", [](double a) { return std::log(a); }),
      math("sin", [](double a) { return std::sin(a); }),
      math("cos", [](double a) { return std::cos(a); }),
  };
  return table;
}

}  // namespace

Number Operation::apply(std::span<const Number> arguments) const {
  const Number first = arguments.front();
  const Number last = arguments.back();
  const bool integers = first.is_integer() && last.is_integer();
  if (integers && on_integers != nullptr) return on_integers(first.integer(), last.integer());
  double result = first.real();
  const double right = last.real();
  on_reals(&result, &right, 1);
  if (!std::isfinite(result) && std::isfinite(first.real()) && std::isfinite(right)) {
    fail(Exit::usage, "'{}' has no finite value for {}{}", name, first.text(),
         arity == 2 ? " and " + last.text() : "");
  }
  return yields_integer(integers) ? Number(Number(result).integer()) : Number(result);
}

const Operation* find_operation(std::string_view name) { return find_named(operations(), name); }

std::vector<std::string> function_names() {
  std::vector<std::string> names{"if", "random", "argmin"};
  for (const Operation& operation : operations()) {
    if (std::isalpha(operation.name.front()) != 0) names.emplace_back(operation.name);
  }
  return names;
}

}  // namespace cldyno
