// The operators and functions of the expression language, for one value and for blocks of them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/number.hpp"

namespace cldyno {

struct Operation {
  // A Block computes left[i] = left[i] op right[i]. An operation with one argument ignores `right`.
  using Block = void (*)(double* left, const double* right, std::size_t count);
  enum class Yields { like_arguments, integer, real };

  std::string_view name;
  std::size_t arity;
  Yields yields;
  Block on_reals;
  // This is the exact, overflow-checked form for integer arguments, or null if there is none.
  std::int64_t (*on_integers)(std::int64_t, std::int64_t);

  [[nodiscard]] bool yields_integer(bool integer_arguments) const {
    return yields == Yields::integer || (yields == Yields::like_arguments && integer_arguments);
  }
  [[nodiscard]] Number apply(std::span<const Number> arguments) const;
};

// Returns the operator or function of this name, or null if there is none.
const Operation* find_operation(std::string_view name);
std::vector<std::string> function_names();

}  // namespace cldyno
