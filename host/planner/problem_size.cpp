#include "planner/problem_size.hpp"

#include "planner/buffers.hpp"
#include "planner/problem.hpp"
#include "planner/variables.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Empty for a value that is no whole number, or that needs a parameter.
std::string whole_text(const std::function<Number()>& compute) {
  try {
    const auto whole = compute().whole();
    return whole ? std::to_string(*whole) : "";
  } catch (const Error&) {
    return {};
  }
}

std::map<std::string, std::string> sizes_of_bare(const Configuration& setup) {
  const auto scope_of = [&] {
    Scope scope;
    for (const auto& [name, value] : setup.bindings) scope.define(name, value);
    return scope;
  };
  std::map<std::string, std::string> sizes;
  for (const auto& [name, value] : setup.bindings) {
    const Formula count{value.text.substr(value.text.find(':') + 1), value.where};
    sizes[name] = value.text.starts_with('@')
                      ? std::to_string(map_file(value.text.substr(1)).bytes.size())
                      : whole_text([&] { return scope_of().evaluate(count); });
  }
  return sizes;
}

std::map<std::string, std::string> sizes_of_workload(const Workload& workload,
                                                     const Configuration& setup) {
  Draft draft;
  define_variables(workload, all_bindings(workload, setup), draft);
  for (const BufferSpec& buffer : workload.buffers) define_layout_names(buffer, draft.scope);
  std::map<std::string, std::string> sizes;
  for (const Variable& variable : workload.variables) {
    const auto in_shape = [&](const BufferSpec& buffer) {
      return std::ranges::any_of(
          buffer.shape, [&](const Formula& axis) { return mentions(axis.text, variable.name); });
    };
    const bool is_count = contains(draft.settable, variable.name) &&
                          variable.value.text.find_first_of(".e") == std::string::npos;
    if (variable.name != workload.steps.text &&
        (is_count || std::ranges::any_of(workload.buffers, in_shape)))
      sizes[variable.name] = whole_text([&] { return Scope(draft.scope).value(variable.name); });
  }
  return sizes;
}

std::string sizes_text(const std::string& flag, const std::vector<Formula>& sizes) {
  std::string text;
  for (const Formula& size : sizes)
    text += (text.empty() ? " " + flag + " " : ",") + join(words_of(size.text), "");
  return text;
}

}  // namespace

std::string problem_size(const Workload& workload, const Configuration& setup) {
  auto sizes = workload.open ? sizes_of_bare(setup) : sizes_of_workload(workload, setup);
  std::erase_if(sizes, [](const auto& size) { return size.second.empty(); });
  std::string text = join(assignments(sizes), " ") + sizes_text("--global", setup.flags.global) +
                     sizes_text("--local", setup.flags.local);
  for (const LaunchStep& step : setup.flags.sequence)
    text += " --entry " + step.entry + sizes_text("--global", step.global) +
            sizes_text("--local", step.local);
  return trimmed(text);
}

}  // namespace cldyno
