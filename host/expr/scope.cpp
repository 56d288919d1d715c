#include "expr/scope.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

void Scope::set(const std::string& name, Number value) { slots_[name] = {{}, value}; }

void Scope::define(const std::string& name, const Value& formula) {
  define(name, [formula](Scope& scope) { return scope.evaluate(formula); });
}

void Scope::define(const std::string& name, Compute compute) {
  slots_[name] = {std::move(compute), {}};
}

void Scope::forget_results() {
  for (auto& [name, slot] : slots_) {
    if (slot.compute) slot = {std::move(slot.compute), {}};
  }
}

Number Scope::value(const std::string& name) {
  const auto found = slots_.find(name);
  if (found == slots_.end()) {
    if (name == "step")
      fail(Exit::usage,
           "only a kernel's arguments can change with 'step'; sizes and fills are the same in "
           "every step");
    auto known = keys_of(slots_);
    const bool dotted = contains(name, '.');
    std::erase_if(known, [&](const std::string& other) { return contains(other, '.') != dotted; });
    fail(Exit::usage, "unknown name '{}'{}", name, suggestion(name, known));
  }
  Slot& slot = found->second;
  if (slot.value) return *slot.value;
  if (slot.computing) fail(Exit::usage, "'{}' depends on itself; give it a number", name);
  slot.computing = true;
  const Number result = slot.compute(*this);
  slot.value = result;
  return result;
}

Number Scope::evaluate(const Value& formula) {
  return evaluate(formula.expression(), formula.origin());
}

Number Scope::evaluate(const Expression& expression, const std::string& origin) {
  return located(origin, [&] {
    return cldyno::evaluate(expression, [&](const std::string& name) { return value(name); });
  });
}

std::int64_t Scope::count(const Value& formula, std::string_view what) {
  const Number number = evaluate(formula);
  const std::int64_t whole = number.whole().value_or(0);
  if (whole >= 1) return whole;
  // A lone name's value is the user's to change, wherever the name is used.
  const bool bare = is_identifier(formula.spelling());
  const std::string problem =
      fmt::format("{} is {}, but {} must be a whole number from 1 to 2^63 - 1",
                  bare ? formula.spelling() : "'" + formula.spelling() + "'", number.text(), what);
  throw LocatedError(Exit::usage, bare ? problem : formula.origin() + ": " + problem);
}

std::string Scope::interpolate(const std::string& message) {
  const auto open = message.find('{');
  const auto close = message.find('}', open);
  if (close == std::string::npos) return message;
  const std::string text = message.substr(open + 1, close - open - 1);
  const Number number = evaluate(Value(text, "{" + text + "}"));
  return message.substr(0, open) +
         (number.is_integer() ? number.text() : fmt::format("{:.6g}", number.real())) +
         interpolate(message.substr(close + 1));
}

std::string Scope::explain(const Value& formula) {
  std::vector<std::string> parts;
  for (const std::string& name : formula.names()) {
    if (has(name) && slots_.at(name).value) parts.push_back(name + " = " + value(name).text());
  }
  return join(parts);
}

}  // namespace cldyno
