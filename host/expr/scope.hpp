// The names that expressions can use. Each is computed when first needed, so order doesn't matter.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "expr/value.hpp"

namespace cldyno {

class Scope {
 public:
  using Compute = std::function<Number(Scope&)>;

  void set(const std::string& name, Number value);
  void define(const std::string& name, const Value& formula);
  void define(const std::string& name, Compute compute);

  // Drops every computed value, so that it follows names that have been defined anew.
  void forget_results();

  [[nodiscard]] bool has(const std::string& name) const { return slots_.contains(name); }
  Number value(const std::string& name);
  Number evaluate(const Value& formula);
  // Messages cite `origin` as the place of the expression.
  Number evaluate(const Expression& expression, const std::string& origin);
  // Evaluates a value that must be a whole number of at least 1. `what` names it in the error.
  std::int64_t count(const Value& formula, std::string_view what);
  // Replaces each {expression} by its value.
  std::string interpolate(const std::string& message);
  // Lists the names that went into a value which has been evaluated, as in "a = 1, b = 2".
  std::string explain(const Value& formula);

 private:
  struct Slot {
    Compute compute;
    std::optional<Number> value;
    bool computing = false;
  };
  std::map<std::string, Slot> slots_;
};

}  // namespace cldyno
