// The expression language of sizes, rules and fills: its tree, its parser and its evaluation.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "expr/number.hpp"

namespace cldyno {

struct Expression {
  enum class Kind { number, name, call, tuple };

  Kind kind = Kind::number;
  Number number;
  std::string name;  // of a variable, a function or an operator
  std::vector<Expression> arguments;

  [[nodiscard]] bool is_call(std::string_view function) const {
    return kind == Kind::call && name == function;
  }
};

// One expression has a limit on its size, but each name in it may stand for another. So every walk
// that goes on through names holds a Nesting at each level, which throws before the stack is full.
class Nesting {
 public:
  Nesting();
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting();
};

// A lookup returns a name's value, or nothing to leave the name in the tree. It may also throw.
using Lookup = std::function<std::optional<Number>(const std::string&)>;

// `max(b)` and `min(b)` with one argument become the names `b.max` and `b.min`.
Expression parse_expression(std::string_view text);

// Replaces the names that `lookup` knows, and computes every part that is then constant.
Expression fold(const Expression& expression, const Lookup& lookup);
// Folds an expression that must come to one number.
Number evaluate(const Expression& expression, const Lookup& lookup);

// Makes every division a real one, for a value that is to be a float: 1/2 is then 0.5.
Expression with_real_division(Expression expression);

// Returns text that parses back to an equivalent tree.
std::string to_text(const Expression& expression);
std::vector<std::string> names_in(const Expression& expression);

}  // namespace cldyno
