#include "planner/problem/variables.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

Number variable_value(VariableType type, const Value& value, Scope& scope) {
  if (type == VariableType::real)
    return scope.evaluate(with_real_division(value.expression()), value.origin()).real();
  const Number number = scope.evaluate(value);
  return type == VariableType::integer && number.whole() ? number.integer() : number;
}

// Where the user has bound `step`, only that binding itself sees the counter.
bool is_counter(const std::string& name, const std::string& owner, const Symbols& symbols) {
  return name == "step" &&
         (owner == name || !(symbols.argument_only.contains(name) || symbols.scope.has(name)));
}

bool is_argument_only(const std::string& owner, const Value& value, const Symbols& symbols) {
  return !value.is_formula() || value.expression().kind == Expression::Kind::tuple ||
         std::ranges::any_of(value.names(), [&](const std::string& name) {
           return symbols.argument_only.contains(name) || is_counter(name, owner, symbols);
         });
}

void substitute(Expression& expression, const std::string& owner, Symbols& symbols, int& budget) {
  if (--budget < 0) fail(Exit::usage, "'{}' depends on itself, or on too much; simplify it", owner);
  for (Expression& argument : expression.arguments) substitute(argument, owner, symbols, budget);
  const std::string name = expression.name;
  if (expression.kind != Expression::Kind::name || is_counter(name, owner, symbols)) return;
  if (!symbols.argument_only.contains(name)) {
    expression = {Expression::Kind::number, symbols.scope.value(name), {}, {}};
    return;
  }
  expression = symbols.argument_only.at(name).expression();
  substitute(expression, name, symbols, budget);
}

bool insert_values(Expression& expression, const Bindings& values, int& budget) {
  const Nesting nesting;
  while (expression.kind == Expression::Kind::name && values.contains(expression.name)) {
    if (--budget < 0) return false;
    expression = values.at(expression.name).expression();
  }
  return std::ranges::all_of(expression.arguments, [&](Expression& argument) {
    return insert_values(argument, values, budget);
  });
}

}  // namespace

Expression expand_names(const Value& value, const Bindings& values) {
  Expression expression = value.expression();
  if (int budget = 200; !insert_values(expression, values, budget))
    fail_at(value.origin(), "a formula in '{}' depends on itself, or on too much; simplify it",
            value.spelling());
  return expression;
}

void define_variables(const Workload& workload, const Bindings& bindings, Symbols& symbols) {
  for (const Variable& variable : workload.variables) {
    symbols.scope.define(variable.name,
                         [type = variable.type, value = bindings.at(variable.name)](Scope& scope) {
                           return variable_value(type, value, scope);
                         });
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (const Variable& variable : workload.variables) {
      const std::string& name = variable.name;
      if (symbols.argument_only.contains(name) ||
          !is_argument_only(name, bindings.at(name), symbols))
        continue;
      symbols.argument_only[name] = bindings.at(name);
      grew = true;
    }
  }
  for (const auto& [name, value] : symbols.argument_only) {
    symbols.scope.define(name, [name = name, text = value.spelling()](Scope&) -> Number {
      fail(Exit::usage,
           "{} is '{}', which is not one fixed number; it can only be a kernel's argument", name,
           text);
    });
  }
}

Expression expand_argument(Expression expression, const std::string& owner, Symbols& symbols) {
  // A variable that is called `step`, and is a number, is passed as it is.
  if (expression.kind == Expression::Kind::name && expression.name == owner &&
      !symbols.argument_only.contains(owner) && symbols.scope.has(owner))
    return {Expression::Kind::number, symbols.scope.value(owner), {}, {}};
  int budget = 500;
  substitute(expression, owner, symbols, budget);
  return fold(expression, [](auto&) { return std::nullopt; });
}

}  // namespace cldyno
