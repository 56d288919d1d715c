// The names that expressions can use. Each is computed when first needed, so order doesn't matter.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "expr/expression.hpp"
#include "model/workload.hpp"

namespace cldyno {

class Scope {
 public:
  using Compute = std::function<Number(Scope&)>;

  void set(const std::string& name, Number value);
  void define(const std::string& name, const Formula& formula);
  void define(const std::string& name, Compute compute);

  [[nodiscard]] bool has(const std::string& name) const { return slots_.contains(name); }
  Number value(const std::string& name);
  Number evaluate(const Formula& formula);
  // A whole number of at least 1. `what` names it in the error.
  std::int64_t count(const Formula& formula, std::string_view what);
  // Replaces each {expression} by its value.
  std::string interpolate(const std::string& message);
  // "a = 1, b = 2": the names that went into a formula which has been evaluated.
  std::string explain(const Formula& formula);

 private:
  struct Slot {
    Compute compute;
    std::optional<Number> value;
    bool computing = false;
  };
  std::map<std::string, Slot> slots_;
};

}  // namespace cldyno
