#include "planner/standalone/missing_values.hpp"

#include "source/program_code.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr std::int64_t example_size = 256;

}  // namespace

void MissingValues::check_geometry(const LaunchStep& step, const Launch& launch,
                                   const Scope& scope) {
  lacks_global_ = lacks_global_ || step.global.empty();
  if (global_.empty()) global_ = launch.global;
  if (local_.empty()) local_ = launch.local;
  for (const auto* sizes : {&step.global, &step.local, &step.offset}) {
    for (const Value& size : *sizes) check_names(size, scope);
  }
}

void MissingValues::check_defines(const LaunchSpec& launch, const Scope& scope) {
  for (const auto& [name, value] : launch.defines) {
    if (is_identifier(name) && !configuration_.flags.defines.contains(name))
      check_names(value, scope);
  }
  for (const Value& condition : launch.require) check_names(condition, scope);
}

void MissingValues::check_names(const Value& value, const Scope& scope) {
  for (const std::string& name : value.names()) {
    if (is_identifier(name) && name != "step" && !scope.has(name) && !contains(in_sizes_, name))
      in_sizes_.push_back(name);
  }
}

std::string MissingValues::guess(const Parameter& parameter) const {
  if (parameter.space == Parameter::Space::local)
    return fmt::format("local:{}", local_.empty() ? 4096 : count_of(local_));
  const auto type = parse_element_type(parameter.type);
  if (!type)
    return parameter.fields.empty() ? "zeros"
                                    : shell_word("{" + parameter.fields.front().name + "=1}");
  if (is_real(type->scalar) || type->lanes > 1 || size_of(type->scalar) == 1) return "1";
  if (global_.empty()) return std::to_string(example_size);
  const std::string name = lowercase(parameter.name);
  const bool is_height = name == "h" || name == "height" || name == "rows" || name == "ny";
  return std::to_string(is_height && global_.size() > 1 ? global_[1] : global_[0]);
}

void MissingValues::refuse() const {
  std::vector<std::string> needs;
  std::string examples;
  for (const Parameter& parameter : parameters_) {
    needs.push_back(fmt::format("{} ({}{})", parameter.name,
                                parameter.space == Parameter::Space::local ? "__local " : "",
                                parameter.type));
    examples += fmt::format(" {}={}", parameter.name, guess(parameter));
  }
  for (const std::string& name : in_sizes_) {
    if (find_named(parameters_, name) != nullptr) continue;
    needs.push_back(name + " (in an expression)");
    const auto& code = configuration_.kernel.precompiled;
    examples +=
        fmt::format(" {}={}", name,
                    code && code->variables.contains(name) ? shell_word(code->variables.at(name))
                                                           : std::to_string(example_size));
  }
  if (lacks_global_) {
    needs.emplace_back("--global");
    const std::size_t axes =
        local_.empty() ? ProgramCode(configuration_.kernel.source).axes_used() : local_.size();
    examples += fmt::format(" --global {}", join(Shape(axes, example_size), ","));
  }
  if (needs.empty()) return;
  throw Error(Exit::usage, fmt::format("{} needs {}", configuration_.kernel.path, join(needs)),
              examples);
}

}  // namespace cldyno
