// Kernels compute a buffer's margin as they do its interior, and need not know of it. So where a
// variable is an axis of a buffer with a margin, launches take it for the length with the margin.
#include "planner/problem/buffers.hpp"

#include <array>

#include "planner/problem/variables.hpp"
#include "support/text.hpp"

namespace cldyno {

Bindings widened_axes(const Workload& workload) {
  constexpr std::array lengths{".width", ".height", ".depth"};
  Bindings axes;
  for (const BufferSpec& buffer : workload.buffers) {
    for (std::size_t i = 0; !buffer.margin.empty() && i < buffer.shape.size(); ++i) {
      const Value& axis = buffer.shape[buffer.shape.size() - 1 - i];
      if (axis.name() != nullptr)
        axes.emplace(*axis.name(), Value(buffer.name + lengths.at(i), axis.origin()));
    }
  }
  return axes;
}

LaunchSpec widened(LaunchSpec launch, const Workload& workload) {
  const Bindings axes = widened_axes(workload);
  if (axes.empty()) return launch;
  const auto widen = [&](Value& value) {
    if (value.valid_expression() == nullptr) return;
    const Expression plain = expand_names(value, workload.formulas);
    if (std::ranges::any_of(names_in(plain),
                            [&](const std::string& name) { return axes.contains(name); }))
      value = {expand_names({plain, value.origin()}, axes), value.origin()};
  };
  const auto widen_all = [&](std::initializer_list<std::vector<Value>*> lists) {
    for (std::vector<Value>* values : lists) std::ranges::for_each(*values, widen);
  };
  widen_all({&launch.global, &launch.local, &launch.offset, &launch.piece, &launch.fold,
             &launch.require});
  for (Tunable& tunable : launch.tunables) {
    widen(tunable.initial);
    widen_all({&tunable.values});
  }
  for (LaunchStep& step : launch.sequence) {
    widen_all({&step.global, &step.local, &step.offset});
    for (auto& [name, value] : step.arguments) widen(value);
  }
  // A macro that names anything else is text for the compiler, where `nx` is the kernel's argument.
  const auto is_known = [&](const std::string& name) {
    return contains(name, '.') || find_named(workload.variables, name) != nullptr ||
           workload.formulas.contains(name) || launch.defines.contains(name) ||
           find_named(launch.tunables, name) != nullptr;
  };
  for (auto& [name, value] : launch.defines) {
    if (is_identifier(name) && std::ranges::all_of(value.names(), is_known)) widen(value);
  }
  return launch;
}

}  // namespace cldyno
