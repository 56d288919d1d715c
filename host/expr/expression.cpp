#include "expr/expression.hpp"

#include <algorithm>

#include "expr/operations.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

using Kind = Expression::Kind;

constexpr int max_nesting_levels = 3000;
thread_local int nesting_levels = 0;

bool is_constant(const Expression& expression) { return expression.kind == Kind::number; }

Expression constant(Number value) { return {Kind::number, value, {}, {}}; }

bool has_argmin(const Expression& expression) {
  return expression.is_call("argmin") || std::ranges::any_of(expression.arguments, has_argmin);
}

// The arguments are a name, its first and last value, and the cost to minimise.
Expression fold_argmin(Expression call, const Lookup& lookup) {
  constexpr double most_values = 4096;
  const std::string& variable = call.arguments[0].name;
  Expression& cost = call.arguments[3];
  if (has_argmin(cost)) fail(Exit::usage, "argmin() cannot be nested; give the inner one a name");
  for (const std::size_t bound : {1U, 2U})
    call.arguments[bound] = fold(call.arguments[bound], lookup);
  cost = fold(cost, [&](const std::string& name) {
    return name == variable ? std::nullopt : lookup(name);
  });
  if (!names_in(call).empty() || !is_constant(call.arguments[1]) || !is_constant(call.arguments[2]))
    return call;
  const Number first = call.arguments[1].number;
  const Number last = call.arguments[2].number;
  if (last.integer() < first.integer() || last.real() - first.real() >= most_values)
    fail(Exit::usage, "argmin() takes 1 to {} values, and {} to {} is no such range", most_values,
         first.text(), last.text());
  const auto cost_at = [&](std::int64_t value) {
    return evaluate(cost, [&](const std::string&) { return Number(value); }).real();
  };
  std::int64_t best = first.integer();
  for (std::int64_t value = best; value < last.integer();) {
    if (cost_at(++value) < cost_at(best)) best = value;
  }
  return constant(best);
}

// `first` is the call's first argument, already folded.
Expression fold_call(const Expression& call, Expression first, const Lookup& lookup) {
  if (is_constant(first)) {
    // The side not taken is not evaluated, so that `b != 0 && a / b > 1` is safe.
    const bool truth = first.number.real() != 0;
    if (call.is_call("if")) return fold(call.arguments[truth ? 1 : 2], lookup);
    if (call.is_call(truth ? "||" : "&&")) return constant(truth);
  }
  Expression result{call.kind, {}, call.name, {}};
  result.arguments.push_back(std::move(first));
  for (std::size_t i = 1; i < call.arguments.size(); ++i)
    result.arguments.push_back(fold(call.arguments[i], lookup));
  const Operation* operation = find_operation(call.name);
  if (operation == nullptr || !std::ranges::all_of(result.arguments, is_constant)) return result;
  return constant(operation->apply(transformed(result.arguments, &Expression::number)));
}

}  // namespace

Nesting::Nesting() {
  if (nesting_levels == max_nesting_levels)
    fail(Exit::usage,
         "expressions that refer to each other are nested over {} operations deep, which is the "
         "limit; shorten the chain, or give one of its names a number",
         max_nesting_levels);
  ++nesting_levels;
}

Nesting::~Nesting() { --nesting_levels; }

// A long sum is a chain of first arguments, so a loop goes along those, and spares the stack.
Expression fold(const Expression& expression, const Lookup& lookup) {
  const Nesting nesting;
  std::vector<const Expression*> calls;
  const Expression* first = &expression;
  for (; !first->arguments.empty() && !first->is_call("argmin"); first = first->arguments.data())
    calls.push_back(first);
  Expression result = first->is_call("argmin") ? fold_argmin(*first, lookup) : *first;
  if (const auto value = first->kind == Kind::name ? lookup(first->name) : std::nullopt)
    result = constant(*value);
  for (; !calls.empty(); calls.pop_back())
    result = fold_call(*calls.back(), std::move(result), lookup);
  return result;
}

Number evaluate(const Expression& expression, const Lookup& lookup) {
  const Expression result = fold(expression, lookup);
  if (is_constant(result)) return result.number;
  const auto names = names_in(result);
  if (!names.empty()) fail(Exit::usage, "'{}' has no value here", names.front());
  fail(Exit::usage, "one number is needed here; random() and lists can only fill buffers");
}

Expression with_real_division(Expression expression) {
  for (Expression& argument : expression.arguments)
    argument = with_real_division(std::move(argument));
  if (expression.is_call("/"))
    expression.arguments[0] = {Kind::call, {}, "*", {constant(1.0), expression.arguments[0]}};
  return expression;
}

std::string to_text(const Expression& expression) {
  if (is_constant(expression)) return expression.number.text();
  if (expression.kind == Kind::name) return expression.name;
  const auto parts =
      transformed(expression.arguments, [](const Expression& each) { return to_text(each); });
  if (expression.kind == Kind::call && !is_identifier(expression.name)) {
    return "(" + join(parts, " " + expression.name + " ") + ")";
  }
  return expression.name + "(" + join(parts, ", ") + ")";
}

std::vector<std::string> names_in(const Expression& expression) {
  if (expression.kind == Kind::name) return {expression.name};
  std::vector<std::string> names;
  for (const Expression& argument : expression.arguments) {
    for (std::string& name : names_in(argument)) {
      if (!contains(names, name)) names.push_back(std::move(name));
    }
  }
  if (expression.is_call("argmin")) std::erase(names, expression.arguments[0].name);
  return names;
}

}  // namespace cldyno
