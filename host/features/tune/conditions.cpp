// The conditions on a search's parameters, in terms of those parameters alone.
#include "features/tune/enumeration.hpp"

#include "expr/operations.hpp"
#include "planner/launch/geometry.hpp"
#include "planner/launch/sequence.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

class ConditionGatherer {
 public:
  ConditionGatherer(const Prepared& probe, const std::vector<NamedValues>& axes)
      : scope_(probe.symbols.scope), formulas_(probe.launch.defines) {
    const Configuration& configuration = probe.configuration;
    for (const Variable& variable : configuration.workload->variables)
      formulas_.erase(variable.name);
    if (configuration.workload->open) {
      for (const auto& [name, value] : configuration.bindings) formulas_[name] = value;
    }
    scope_.forget_results();
    for (const NamedValues& axis : axes) {
      formulas_.erase(axis.name);
      scope_.define(axis.name, [](Scope&) -> Number { fail(Exit::usage, "it is searched"); });
    }
    for (const auto& [name, values] : axes) add_axis(name, values);
  }

  void add(const Value& condition) {
    const Expression* written = condition.valid_expression();
    written != nullptr ? add(*written) : void(found.complete = false);
  }

  Conditions found;

 private:
  void add_axis(const std::string& name, const std::vector<Value>& values) {
    NumberAxis& axis =
        found.axes.emplace_back(NumberAxis{name, static_cast<int>(values.size()), {}});
    for (const Value& value : values) {
      const auto number = value.literal() ? value.literal() : constant(value);
      if (!number) return axis.values.clear();
      axis.values.push_back(*number);
    }
  }

  // Each side of && is a condition of its own, which may be ready sooner than the other.
  void add(Expression condition) {
    if (condition.is_call("&&")) {
      for (const Expression& side : condition.arguments) add(side);
    } else if (resolve(condition, 0)) {
      found.all.push_back(condition);
    } else {
      found.complete = false;
    }
  }

  // Returns nothing if the value follows a parameter, or is no number.
  [[nodiscard]] std::optional<Number> constant(const Value& value) const {
    try {
      return Scope(scope_).evaluate(value);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  // Replaces every name other than an axis by its number or its formula, and returns whether it
  // could.
  bool resolve(Expression& expression, int depth) const {
    constexpr int deepest = 16;  // which also ends a formula that depends on itself
    if (expression.kind == Expression::Kind::number) return true;
    if (expression.kind != Expression::Kind::name) {
      return (expression.is_call("if") || find_operation(expression.name) != nullptr) &&
             std::ranges::all_of(expression.arguments,
                                 [&](Expression& argument) { return resolve(argument, depth); });
    }
    const std::string name = expression.name;
    if (const NumberAxis* axis = find_named(found.axes, name)) return !axis->values.empty();
    if (const auto number = constant({expression, {}})) {
      expression = {Expression::Kind::number, *number, {}, {}};
      return true;
    }
    const auto formula = formulas_.find(name);
    if (formula == formulas_.end() || formula->second.valid_expression() == nullptr ||
        depth == deepest)
      return false;
    expression = formula->second.expression();
    return resolve(expression, depth + 1);
  }

  Scope scope_;
  Bindings formulas_;
};

}  // namespace

Conditions conditions_of(const Prepared& probe, const std::vector<NamedValues>& axes) {
  ConditionGatherer gatherer(probe, axes);
  for (const Value& condition : probe.launch.require) gatherer.add(condition);
  if (!probe.configuration.kernel.is_opencl()) return gatherer.found;
  for (const LaunchStep& step : own_launches(probe.launch)) {
    for (const Value& condition :
         geometry_conditions(probe.configuration.device, probe.launch.build_options, step))
      gatherer.add(condition);
  }
  return gatherer.found;
}

}  // namespace cldyno
