#include "planner/problem.hpp"

#include <filesystem>

#include "planner/buffers.hpp"
#include "planner/input_files.hpp"
#include "planner/missing_values.hpp"
#include "planner/variables.hpp"
#include "support/text.hpp"
#include "workload/kernel_file.hpp"

namespace cldyno {
namespace {

bool follows_layout(const Variable& variable) {
  return std::ranges::any_of(names_used_by(variable.value), [](const std::string& name) {
    return name.ends_with(".origin") || name.ends_with(".stride_y") || name.ends_with(".stride_z");
  });
}

void check_settable(const Workload& workload, const Configuration& setup, const std::string& name) {
  if (find_named(workload.buffers, name) != nullptr) return;
  if (const Variable* variable = find_named(workload.variables, name)) {
    if (!follows_layout(*variable)) return;
    fail(Exit::usage, "{} follows from the buffers' layout and cannot be set; set the sizes", name);
  }
  if (find_named(setup.kernel.launch.tunables, name) != nullptr) {
    fail(Exit::usage, "{0} is a parameter of {1}; set it with -D {0}=VALUE", name,
         setup.kernel.name);
  }
  auto known = names_of(workload.variables);
  append(known, names_of(workload.buffers));
  fail(Exit::usage, "{} has no variable or buffer '{}'{}", workload.name, name,
       suggestion(name, known));
}

// The preset's bindings, under the user's.
Bindings chosen_bindings(const Workload& workload, const Configuration& setup) {
  Bindings chosen = setup.bindings;
  if (setup.steps && find_named(workload.variables, workload.steps.text) != nullptr &&
      !chosen.emplace(workload.steps.text, setup.steps).second) {
    fail(Exit::usage, "--steps and the variable {} are both given; keep one", workload.steps.text);
  }
  if (!setup.preset.empty()) {
    const auto preset = workload.presets.find(setup.preset);
    if (preset == workload.presets.end()) {
      fail(Exit::usage, "{} has no preset '{}'{}", workload.name, setup.preset,
           suggestion(setup.preset, keys_of(workload.presets)));
    }
    chosen.insert(preset->second.begin(), preset->second.end());
  }
  for (const auto& binding : chosen) {
    located(binding.second.where, [&] { check_settable(workload, setup, binding.first); });
  }
  return chosen;
}

// One spelling for one fill, since it goes into the row's id.
std::string spelling_of(const Fill& fill) {
  if (!fill.path.empty()) return "@" + std::filesystem::path(fill.path).lexically_normal().string();
  const Expression& expression = fill.expression;
  const auto whole =
      expression.kind == Expression::Kind::number ? expression.number.whole() : std::nullopt;
  return whole ? std::to_string(*whole) : to_text(expression);
}

Work resolve_work(const Workload& workload, Scope& scope) {
  if (!workload.items) return {};
  const double items = scope.evaluate(workload.items).real();
  const auto total = [&](const Formula& per_item) -> std::optional<double> {
    if (!per_item) return std::nullopt;
    return items * scope.evaluate(per_item).real();
  };
  return {items, total(workload.flops), total(workload.bytes)};
}

// Until the signature tells which bindings are buffers, any may be a number that the build needs.
void resolve_open_problem(const Configuration& setup, Draft& draft) {
  for (const auto& [name, value] : setup.bindings) {
    draft.scope.define(name, value);
    draft.result.inputs[name] = value.text;
  }
  if (setup.steps) draft.result.flags["steps"] = setup.steps.text;
  MissingValues missing(setup);
  missing.check_defines(draft.launch, draft.scope);
  missing.refuse();
}

void check_swap(const Workload& workload, const Plan& plan) {
  if (plan.swap.empty()) return;
  const Buffer& first = buffer_named(plan.buffers, plan.swap[0]);
  const Buffer& second = buffer_named(plan.buffers, plan.swap[1]);
  // Without padding, the shape makes no difference.
  const bool dense =
      first.layout.size == first.layout.count() && second.layout.size == second.layout.count();
  if (first.type != second.type ||
      (dense ? first.layout.size != second.layout.size : first.layout != second.layout)) {
    fail_at(workload.path,
            "{} and {} are swapped, so they need one type and layout, not {}{} and {}{}; make them "
            "alike",
            first.name, second.name, first.type.name(), to_text(first.layout.shape),
            second.type.name(), to_text(second.layout.shape));
  }
}

}  // namespace

Bindings all_bindings(const Workload& workload, const Configuration& setup) {
  Bindings all = chosen_bindings(workload, setup);
  for (const BufferSpec& buffer : workload.buffers) all.emplace(buffer.name, buffer.fill);
  for (const auto& [name, size] : sizes_from_files(workload, all, setup.bindings)) all[name] = size;
  for (const Variable& variable : workload.variables) all.emplace(variable.name, variable.value);
  return all;
}

std::vector<BufferSpec> buffers_for(const Workload& workload, const Kernel& kernel) {
  std::vector<BufferSpec> buffers = workload.buffers;
  for (const auto& [name, type] : kernel.types) {
    BufferSpec* buffer = find_named(buffers, name);
    if (buffer == nullptr)
      fail_at(type.where, "there is no buffer '{}'{}", name, suggestion(name, names_of(buffers)));
    buffer->type = element_type(type);
  }
  return buffers;
}

void resolve_problem(const Workload& workload, const Configuration& setup, Draft& draft) {
  if (workload.open) return resolve_open_problem(setup, draft);
  const Bindings bindings = all_bindings(workload, setup);
  Scope& scope = draft.scope;
  Plan& plan = draft.plan;
  define_variables(workload, bindings, draft);
  const auto buffers = buffers_for(workload, setup.kernel);
  for (const BufferSpec& buffer : buffers) {
    define_layout_names(buffer, scope);
    const auto given = setup.bindings.find(buffer.name);
    if (given != setup.bindings.end()) draft.result.inputs[buffer.name] = given->second.text;
  }
  for (const Variable& variable : workload.variables) {
    if (!draft.late.contains(variable.name))
      draft.result.variables[variable.name] = scope.value(variable.name);
  }
  const Formula& steps = setup.steps ? setup.steps : workload.steps;
  draft.result.steps = plan.steps = steps ? scope.count(steps, "the number of steps") : 1;
  plan.variables = draft.result.variables;
  if (workload.positional.empty()) draft.result.headline = draft.settable;
  plan.buffers = resolve_buffers(buffers, bindings, scope, draft.notices);
  for (auto& [name, text] : draft.result.inputs)
    text = spelling_of(buffer_named(plan.buffers, name).fill);
  for (const auto& [name, value] : draft.late) {
    if (setup.bindings.contains(name)) draft.result.inputs[name] = value.text;
  }
  plan.swap = workload.swap;
  plan.outputs = workload.verify.outputs;
  check_swap(workload, plan);
  define_extremes(plan.buffers, scope);
  draft.work = resolve_work(workload, scope);
}

void check_rules(const Workload& workload, Draft& draft) {
  for (const Rule& rule : workload.rules) {
    if (draft.scope.evaluate(rule.condition).real() != 0) continue;
    const std::string message =
        located(rule.condition.where, [&] { return draft.scope.interpolate(rule.message); });
    if (!rule.only_warns) fail(Exit::usage, "{}", message);
    draft.notices.push_back(message);
  }
}

}  // namespace cldyno
