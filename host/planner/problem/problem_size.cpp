// The problem size that a stored winner is for. It is known before any parameter has a value.

#include "planner/problem/problem.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Returns nothing for a value that is no whole number, or that needs a parameter.
std::string whole_text(const std::function<Number()>& compute) {
  try {
    const auto whole = compute().whole();
    return whole ? std::to_string(*whole) : "";
  } catch (const Error&) {
    return {};
  }
}

std::map<std::string, std::string> sizes_of_standalone(const Bindings& bindings) {
  Scope scope;
  for (const auto& [name, value] : bindings) scope.define(name, value);
  std::map<std::string, std::string> sizes;
  for (const auto& [name, value] : bindings) {
    const Value count = value.count().value_or(value.local_count().value_or(value));
    sizes[name] =
        value.file() != nullptr
            ? std::to_string(map_file(*value.file(), FileRole::buffer_contents).bytes.size())
            : whole_text([&] { return Scope(scope).evaluate(count); });
  }
  return sizes;
}

// This goes by the default's spelling and not by the variable's type, because the keys of stored
// winners do.
bool is_count(const Variable& variable) {
  return !is_derived(variable) &&
         variable.initial.spelling().find_first_of(".e") == std::string::npos;
}

std::map<std::string, std::string> sizes_of_workload(const Configuration& configuration) {
  const Workload& workload = *configuration.workload;
  Symbols symbols;
  define_problem(configuration, all_bindings(configuration), symbols);
  std::map<std::string, std::string> sizes;
  for (const Variable& variable : workload.variables) {
    const auto in_shape = [&](const BufferSpec& buffer) {
      return any_mentions(buffer.shape, variable.name) ||
             any_mentions(buffer.margin, variable.name);
    };
    if (variable.name != workload.steps.spelling() &&
        (is_count(variable) || std::ranges::any_of(workload.buffers, in_shape)))
      sizes[variable.name] = whole_text([&] { return Scope(symbols.scope).value(variable.name); });
  }
  return sizes;
}

std::string geometry_text(const std::string& flag, const std::vector<Value>& sizes) {
  std::string text;
  for (const Value& size : sizes)
    text += (text.empty() ? " " + flag + " " : ",") + join(words_of(size.spelling()), "");
  return text;
}

}  // namespace

std::string problem_size(const Configuration& configuration) {
  auto sizes = configuration.workload->open ? sizes_of_standalone(configuration.bindings)
                                            : sizes_of_workload(configuration);
  std::erase_if(sizes, [](const auto& size) { return size.second.empty(); });
  const LaunchSpec& flags = configuration.flags;
  std::string text = join(assignments(sizes), " ") + geometry_text("--global", flags.global) +
                     geometry_text("--local", flags.local);
  for (const LaunchStep& step : flags.sequence)
    text += " --entry " + step.entry + geometry_text("--global", step.global) +
            geometry_text("--local", step.local);
  return trimmed(text);
}

ProblemSize parse_problem_size(const std::string& text) {
  const auto flags = std::min(text.find("--"), text.size());
  ProblemSize size{{}, text.substr(flags)};
  for (const std::string& word : words_of(text.substr(0, flags))) {
    const auto equals = word.find('=');
    size.numbers[word.substr(0, equals)] = whole_number(word.substr(equals + 1)).value_or(0);
  }
  return size;
}

}  // namespace cldyno
