#include "planner/variables.hpp"

#include <charconv>

#include "support/text.hpp"

namespace cldyno {
namespace {

bool is_expression(const std::string& text) {
  return !text.starts_with('@') && !contains(text, ':') && text != "zeros" && !large_unsigned(text);
}

Expression parsed(const Formula& value) {
  return located(value.where, [&] { return parse_expression(value.text); });
}

bool make_divisions_real(Expression& expression) {
  bool any = expression.is_call("/");
  for (Expression& argument : expression.arguments) any = make_divisions_real(argument) || any;
  if (expression.is_call("/"))
    expression.arguments[0] = {
        Expression::Kind::call, {}, "*", {parse_expression("1.0"), expression.arguments[0]}};
  return any;
}

// A variable keeps the kind of its default where it can: h=25/2 is 12.5, and n=1e8 an integer.
Number variable_value(const Formula& initial_text, const Formula& formula, Scope& scope) {
  if (!is_expression(initial_text.text)) return scope.evaluate(formula);
  const Expression initial = parsed(initial_text);
  if (initial.kind != Expression::Kind::number) return scope.evaluate(formula);
  if (!initial.number.is_integer()) return scope.evaluate(with_real_division(formula)).real();
  const Number value = scope.evaluate(formula);
  return value.whole() ? value.integer() : value;
}

// Where the user has bound `step`, only that binding itself sees the counter.
bool is_counter(const std::string& name, const std::string& owner, const Draft& draft) {
  return name == "step" && (owner == name || !(draft.late.contains(name) || draft.scope.has(name)));
}

bool is_late(const std::string& owner, const Formula& value, const Draft& draft) {
  if (!is_expression(value.text)) return true;
  const Expression expression = parsed(value);
  return expression.kind == Expression::Kind::tuple ||
         std::ranges::any_of(names_in(expression), [&](const std::string& name) {
           return draft.late.contains(name) || is_counter(name, owner, draft);
         });
}

void substitute(Expression& expression, const std::string& owner, Draft& draft, int& budget) {
  if (--budget < 0) fail(Exit::usage, "'{}' depends on itself, or on too much; simplify it", owner);
  for (Expression& argument : expression.arguments) substitute(argument, owner, draft, budget);
  const std::string name = expression.name;
  if (expression.kind != Expression::Kind::name || is_counter(name, owner, draft)) return;
  if (!draft.late.contains(name)) {
    expression = {Expression::Kind::number, draft.scope.value(name), {}, {}};
    return;
  }
  expression = parsed(draft.late.at(name));
  substitute(expression, name, draft, budget);
}

}  // namespace

void define_variables(const Workload& workload, const Bindings& bindings, Draft& draft) {
  for (const Variable& variable : workload.variables) {
    draft.scope.define(variable.name,
                       [initial = variable.value, formula = bindings.at(variable.name)](
                           Scope& names) { return variable_value(initial, formula, names); });
    if (names_used_by(variable.value).empty()) draft.settable.push_back(variable.name);
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (const Variable& variable : workload.variables) {
      const std::string& name = variable.name;
      if (draft.late.contains(name) || !is_late(name, bindings.at(name), draft)) continue;
      draft.late[name] = bindings.at(name);
      grew = true;
    }
  }
  for (const auto& [name, value] : draft.late) {
    draft.scope.define(name, [name = name, text = value.text](Scope&) -> Number {
      fail(Exit::usage,
           "{} is '{}', which is not one fixed number; it can only be a kernel's argument", name,
           text);
    });
  }
}

std::vector<std::string> names_used_by(const Formula& value) {
  return is_expression(value.text) ? names_in(parsed(value)) : std::vector<std::string>();
}

Expression expand_late(const Formula& value, const std::string& owner, Draft& draft) {
  Expression expression = parsed(value);
  // A number called `step` is passed as it is.
  if (value.text == owner && !draft.late.contains(owner) && draft.scope.has(owner))
    return {Expression::Kind::number, draft.scope.value(owner), {}, {}};
  int budget = 500;
  substitute(expression, owner, draft, budget);
  return fold(expression, [](auto&) { return std::nullopt; });
}

std::optional<std::uint64_t> large_unsigned(const std::string& text) {
  const bool hex = text.starts_with("0x");
  std::uint64_t value = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (hex ? 2 : 0), text.data() + text.size(), value, hex ? 16 : 10);
  if (error != std::errc() || end != text.data() + text.size() || value >> 63 == 0)
    return std::nullopt;
  return value;
}

Formula with_real_division(Formula value) {
  if (!is_expression(value.text)) return value;
  Expression expression = parsed(value);
  if (make_divisions_real(expression)) value.text = to_text(expression);
  return value;
}

}  // namespace cldyno
