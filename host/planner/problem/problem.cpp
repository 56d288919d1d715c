#include "planner/problem/problem.hpp"

#include <vector>

#include "data/fill.hpp"
#include "planner/problem/buffers.hpp"
#include "planner/problem/input_files.hpp"
#include "support/pages.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "workload/kernel_file.hpp"

namespace cldyno {
namespace {

struct Sources {
  std::vector<BufferSpec> specs;
  Bindings fills;
  std::int64_t device_bytes;
};

// Adds the buffer, and those that its fill names.
void gather(const Sources& sources, const std::string& name, std::vector<BufferSpec>& needed) {
  const BufferSpec* spec = find_named(sources.specs, name);
  if (spec == nullptr || find_named(needed, name) != nullptr) return;
  needed.push_back(*spec);
  for (const std::string& other : sources.fills.at(name).without_count().names())
    gather(sources, other, needed);
}

Extremes extremes_of(const Sources& sources, const std::string& name, Scope& scope) {
  std::vector<BufferSpec> needed;
  gather(sources, name, needed);
  std::vector<std::string> repeated;
  const std::vector<Buffer> buffers = resolve_buffers(needed, sources.fills, scope, repeated);
  const auto bytes = static_cast<double>(buffers.front().bytes());
  if (bytes > static_cast<double>(sources.device_bytes) && bytes > available_memory_bytes())
    fail(Exit::device,
         "{} needs {}, more memory than the device or the host has; use smaller sizes", name,
         format_bytes(bytes));
  // Every configuration of a sweep or a search asks again.
  static std::map<std::string, Extremes> known;
  const std::string key = values_key(buffers, name);
  if (!known.contains(key)) known.emplace(key, extremes(buffers, name));
  return known.at(key);
}

// Adds NAME.min and NAME.max for each buffer. Each may take a pass over all values, so it is
// computed on first use. They need no margin, whose width can therefore follow from them.
// A buffer that fits neither the host's memory nor `device_bytes` is refused, and not read.
void define_extremes(std::vector<BufferSpec> specs, const Bindings& fills,
                     std::int64_t device_bytes, Scope& scope) {
  for (BufferSpec& spec : specs) spec.margin.clear();
  const auto sources =
      std::make_shared<const Sources>(Sources{std::move(specs), fills, device_bytes});
  for (const std::string& name : names_of(sources->specs)) {
    scope.define(name + ".min",
                 [=](Scope& names) -> Number { return extremes_of(*sources, name, names).min; });
    scope.define(name + ".max",
                 [=](Scope& names) -> Number { return extremes_of(*sources, name, names).max; });
  }
}

bool follows_layout(const Variable& variable, const Workload& workload) {
  if (variable.initial.names().empty()) return false;
  return std::ranges::any_of(names_in(expand_names(variable.initial, workload.formulas)),
                             [](const std::string& name) {
                               return name.ends_with(".origin") || name.ends_with(".stride_y") ||
                                      name.ends_with(".stride_z");
                             });
}

void check_settable(const Workload& workload, const Kernel& kernel, const std::string& name,
                    const Value& value) {
  if (find_named(workload.buffers, name) != nullptr) return;
  if (const Variable* variable = find_named(workload.variables, name)) {
    // A standalone kernel's variables are defined by their bindings, as in stride_y=a.stride_y.
    if (!follows_layout(*variable, workload) || value.spelling() == variable->initial.spelling())
      return;
    fail(Exit::usage, "{} follows from the buffers' layout and cannot be set; set the sizes", name);
  }
  if (find_named(kernel.launch.tunables, name) != nullptr)
    fail(Exit::usage, "{0} is a parameter of {1}; set it with -D {0}=VALUE", name, kernel.name);
  auto known = names_of(workload.variables);
  append(known, names_of(workload.buffers));
  fail(Exit::usage, "{} has no variable or buffer '{}'{}", workload.name, name,
       suggestion(name, known));
}

// Returns the user's bindings, with the preset's for the names that the user left alone.
Bindings chosen_bindings(const Configuration& configuration) {
  const Workload& workload = *configuration.workload;
  Bindings chosen = configuration.bindings;
  const std::string& steps = workload.steps.spelling();
  if (configuration.steps && find_named(workload.variables, steps) != nullptr &&
      !chosen.emplace(steps, configuration.steps).second)
    fail(Exit::usage, "--steps and the variable {} are both given; keep one", steps);
  if (!configuration.preset.empty()) {
    const auto preset = workload.presets.find(configuration.preset);
    if (preset == workload.presets.end()) {
      fail(Exit::usage, "{} has no preset '{}'{}", workload.name, configuration.preset,
           suggestion(configuration.preset, keys_of(workload.presets)));
    }
    chosen.insert(preset->second.begin(), preset->second.end());
  }
  for (const auto& binding : chosen) {
    located(binding.second.origin(),
            [&] { check_settable(workload, configuration.kernel, binding.first, binding.second); });
  }
  return chosen;
}

// Equal fills get one spelling, since it goes into the result's id.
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
  const auto total = [&](const Value& per_item) -> std::optional<double> {
    if (!per_item) return std::nullopt;
    return items * scope.evaluate(per_item).real();
  };
  return {items, total(workload.flops), total(workload.bytes)};
}

void check_swap(const Workload& workload, const std::vector<Buffer>& buffers) {
  if (workload.swap.empty()) return;
  const Buffer& first = buffer_named(buffers, workload.swap[0]);
  const Buffer& second = buffer_named(buffers, workload.swap[1]);
  if (first.format != second.format)
    fail_at(workload.path,
            "{} and {} are swapped, so they need one image format; give both the same --image",
            first.name, second.name);
  // Without padding, the shape of a buffer makes no difference.
  const bool dense = !first.format && first.layout.size == first.layout.count() &&
                     second.layout.size == second.layout.count();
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

Bindings all_bindings(const Configuration& configuration) {
  const Workload& workload = *configuration.workload;
  Bindings all = chosen_bindings(configuration);
  for (const BufferSpec& buffer : workload.buffers) all.emplace(buffer.name, buffer.fill);
  for (const auto& [name, size] : sizes_from_files(workload, all, configuration.bindings))
    all[name] = size;
  for (const Variable& variable : workload.variables) all.emplace(variable.name, variable.initial);
  return all;
}

std::vector<BufferSpec> buffers_for(const Configuration& configuration) {
  std::vector<BufferSpec> buffers = configuration.workload->buffers;
  for (const auto& [name, choice] : configuration.kernel.types) {
    check_known(name, names_of(buffers), "buffer", choice.origin);
    BufferSpec* buffer = find_named(buffers, name);
    buffer->type = element_type(choice);
    if (buffer->format && buffer->format->element() != buffer->type)
      fail_at(choice.origin,
              "{0} is an image, whose format gives its type; use --image {0}=ORDER,TYPE", name);
  }
  for (const auto& [name, format] : configuration.kernel.images) {
    check_known(name, names_of(buffers), "image", "--image");
    BufferSpec* buffer = find_named(buffers, name);
    buffer->format = format;
    buffer->type = format.element();
  }
  return buffers;
}

Problem open_problem(const Configuration& configuration, Scope& scope) {
  Problem problem;
  for (const auto& [name, value] : configuration.bindings) {
    scope.define(name, value);
    problem.inputs[name] = value.spelling();
  }
  return problem;
}

std::vector<BufferSpec> define_problem(const Configuration& configuration, const Bindings& bindings,
                                       Symbols& symbols) {
  const Workload& workload = *configuration.workload;
  define_variables(workload, bindings, symbols);
  for (const auto& [name, formula] : workload.formulas) symbols.scope.define(name, formula);
  auto specs = buffers_for(configuration);
  const Bindings chosen = chosen_bindings(configuration);
  for (const BufferSpec& spec : specs) {
    define_layout_names(spec, symbols.scope);
    symbols.scope.set(spec.name + ".given", chosen.contains(spec.name));
  }
  define_extremes(specs, bindings, configuration.device.memory_bytes, symbols.scope);
  return specs;
}

std::vector<Buffer> resolve_problem(const Configuration& configuration, Symbols& symbols,
                                    Problem& problem, Notices& notices) {
  const Workload& workload = *configuration.workload;
  const Bindings bindings = all_bindings(configuration);
  const Bindings& typed = configuration.bindings;
  Scope& scope = symbols.scope;
  for (const Variable& variable : workload.variables) {
    const auto sizes_margin = [&](const BufferSpec& buffer) {
      return any_mentions(buffer.margin, variable.name);
    };
    if (!is_derived(variable) || std::ranges::any_of(workload.buffers, sizes_margin))
      problem.settable.push_back(variable.name);
  }
  const auto specs = define_problem(configuration, bindings, symbols);
  for (const BufferSpec& spec : specs) {
    if (typed.contains(spec.name)) problem.inputs[spec.name] = typed.at(spec.name).spelling();
  }
  for (const Variable& variable : workload.variables) {
    if (!symbols.argument_only.contains(variable.name))
      problem.variables[variable.name] = scope.value(variable.name);
  }
  const Value& steps = configuration.steps ? configuration.steps : workload.steps;
  problem.steps = steps ? scope.count(steps, "the number of steps") : 1;

  std::vector<Buffer> buffers = resolve_buffers(specs, bindings, scope, notices);
  for (auto& [name, text] : problem.inputs) {
    const Value fill = bindings.at(name).without_count();
    text = fill.braced() ? fill.spelling() : spelling_of(buffer_named(buffers, name).fill);
  }
  for (const auto& [name, value] : symbols.argument_only) {
    if (typed.contains(name)) problem.inputs[name] = value.spelling();
  }
  check_swap(workload, buffers);
  problem.work = resolve_work(workload, scope);
  return buffers;
}

Notices check_rules(const Workload& workload, Scope& scope) {
  Notices warnings;
  for (const Rule& rule : workload.rules) {
    if (scope.evaluate(rule.condition).real() != 0) continue;
    const std::string message =
        located(rule.condition.origin(), [&] { return scope.interpolate(rule.message); });
    if (!rule.only_warns) fail(Exit::usage, "{}", message);
    warnings.push_back(message);
  }
  return warnings;
}

}  // namespace cldyno
