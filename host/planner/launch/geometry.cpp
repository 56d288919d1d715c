#include "planner/launch/geometry.hpp"

#include "model/build_options.hpp"
#include "planner/launch/parameters.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

Shape resolve_sizes(const std::vector<Value>& values, std::string_view what, Scope& scope) {
  if (values.size() > 3) fail_at(values.front().origin(), "{} has at most three values", what);
  Shape sizes = transformed(values, [&](const Value& value) { return scope.count(value, what); });
  double items = 1;
  for (const std::int64_t size : sizes) items *= static_cast<double>(size);
  if (items > 0x1p62)
    fail_at(values.front().origin(), "{} work-items are more than any device can count; use fewer",
            crossed(sizes));
  return sizes;
}

// A size that only comes to 0, such as TILE / 8, is a mistake.
bool leaves_choice_to_driver(const std::vector<Value>& local, Scope& scope) {
  return std::ranges::any_of(local, [&](const Value& size) {
    return (size.literal() || size.name() != nullptr) && scope.evaluate(size) == Number(0);
  });
}

Shape resolve_offset(const std::vector<Value>& values, const Shape& global, Scope& scope) {
  Shape offset;
  for (const Value& value : values) {
    if (offset.emplace_back(scope.evaluate(value).whole().value_or(-1)) < 0 ||
        offset.back() > std::int64_t{1} << 62)
      fail_at(value.origin(), "a global offset is a whole number from 0 to 2^62, not {}",
              scope.evaluate(value).text());
  }
  if (offset == Shape(offset.size())) return {};
  if (offset.size() != global.size())
    fail_at(values.front().origin(),
            "the global size {} and its offset differ in their number of axes; give {}",
            crossed(global), counted(global.size(), "value"));
  return offset;
}

void check_work_group(const Device& device, const Shape& local) {
  double items = 1;
  for (const std::int64_t size : local) items *= static_cast<double>(size);
  if (items > static_cast<double>(device.largest_work_group())) {
    fail(Exit::device,
         "a work-group of {} has {:.0f} work-items, but the limit of {} is {} "
         "(CL_DEVICE_MAX_WORK_GROUP_SIZE); use a smaller one",
         crossed(local), items, device.name, device.largest_work_group());
  }
  for (std::size_t axis = 0; axis < std::min(local.size(), device.max_work_items.size()); ++axis) {
    if (local[axis] > device.max_work_items[axis]) {
      fail(Exit::device,
           "a work-group of {} exceeds the limit of {}, which is {} "
           "(CL_DEVICE_MAX_WORK_ITEM_SIZES); use a smaller one",
           crossed(local), device.name, crossed(device.max_work_items));
    }
  }
}

void check_pieces(const Launch& launch) {
  if (launch.piece.empty()) return;
  bool fits = launch.piece.size() == launch.global.size();
  for (std::size_t axis = 0; fits && axis < launch.local.size(); ++axis)
    fits = launch.piece[axis] % launch.local[axis] == 0;
  if (fits) return;
  fail_unsupported(
      "a launch of {} cannot be cut into pieces of {}; give 'piece' a value for each axis, which "
      "the local size divides",
      crossed(launch.global), crossed(launch.piece));
}

bool takes_non_uniform(const Device& device, const std::string& options) {
  return contains(device.features, "non-uniform") && allows_non_uniform(options);
}

void check_division(const Device& device, const Program& program, const Launch& launch) {
  if (launch.local.empty()) return;
  if (launch.local.size() != launch.global.size()) {
    fail_unsupported(
        "the global size {} and the local size {} differ in their number of axes; give --local {}",
        crossed(launch.global), crossed(launch.local), counted(launch.global.size(), "value"));
  }
  for (std::size_t axis = 0; axis < launch.local.size(); ++axis) {
    if (launch.global[axis] % launch.local[axis] == 0 || takes_non_uniform(device, program.options))
      continue;
    fail_unsupported(
        "the local size {} does not divide the global size {}; choose one that does, or use "
        "round_up() in --global and test the bounds in the kernel{}",
        crossed(launch.local), crossed(launch.global),
        contains(device.features, "non-uniform") && language_of(program.options).empty()
            ? ", or allow smaller work-groups at the end with --build-options=-cl-std=CL3.0"
            : "");
  }
}

}  // namespace

void check_requirements(const Kernel& kernel, const LaunchSpec& launch, Scope& scope) {
  for (const Value& condition : launch.require) {
    if (scope.evaluate(condition).real() != 0) continue;
    const bool device_limit = std::ranges::any_of(condition.names(), is_device_name);
    throw Unsupported(device_limit ? Exit::device : Exit::usage,
                      fmt::format("{} requires {}, but {}; choose other values or another {} ({})",
                                  kernel.name, condition.spelling(), scope.explain(condition),
                                  device_limit ? "device" : "kernel", condition.origin()));
  }
}

void resolve_geometry(const Device& device, const Program& program, const LaunchStep& step,
                      bool provisional, Scope& scope, Launch& launch) {
  const auto computable = [&](const Value& value) {
    const auto names = names_in(value.expression());
    return !provisional ||
           std::ranges::all_of(names, [&](const std::string& name) { return scope.has(name); });
  };
  if (!std::ranges::all_of(step.local, computable)) return;
  if (!leaves_choice_to_driver(step.local, scope))
    launch.local = resolve_sizes(step.local, "a local size", scope);
  check_work_group(device, launch.local);
  if (step.global.empty() || !std::ranges::all_of(step.global, computable)) return;
  launch.global = resolve_sizes(step.global, "a global size", scope);
  check_division(device, program, launch);
  if (std::ranges::all_of(step.offset, computable))
    launch.offset = resolve_offset(step.offset, launch.global, scope);
  if (!std::ranges::all_of(step.piece, computable)) return;
  launch.piece = resolve_sizes(step.piece, "a piece's size", scope);
  check_pieces(launch);
}

std::vector<Value> geometry_conditions(const Device& device, const std::string& options,
                                       const LaunchStep& step) {
  std::string left_to_driver;
  std::string items = "1";
  for (const Value& size : step.local) {
    if (size.literal() || size.name() != nullptr) left_to_driver += size.spelling() + " == 0 || ";
    items += " * (" + size.spelling() + ")";
  }
  std::vector<Value> conditions;
  const auto add = [&](const std::string& text) {
    conditions.emplace_back(left_to_driver + text, "");
  };
  add(fmt::format("{} <= {}", items, device.largest_work_group()));
  for (std::size_t axis = 0; axis < step.local.size(); ++axis) {
    const std::string& local = step.local[axis].spelling();
    add(fmt::format("({}) >= 1", local));
    if (axis < device.max_work_items.size())
      add(fmt::format("({}) <= {}", local, device.max_work_items[axis]));
    if (step.global.size() == step.local.size() && !takes_non_uniform(device, options))
      add(fmt::format("({}) % ({}) == 0", step.global[axis].spelling(), local));
  }
  for (const Value& size : step.global)
    conditions.emplace_back("(" + size.spelling() + ") >= 1", "");
  return conditions;
}

void fit_entry(const Device& device, const Program& program, const Entry& entry, Launch& launch) {
  if (!entry.required_local.empty()) {
    Shape required = entry.required_local;
    while (required.size() > launch.global.size() && required.back() == 1) required.pop_back();
    if (!launch.local.empty() && launch.local != required) {
      fail_unsupported("{} has reqd_work_group_size {}, not {}; leave out the local size",
                       entry.name, crossed(required), crossed(launch.local));
    }
    launch.local = required;
    check_work_group(device, required);
    check_division(device, program, launch);
    check_pieces(launch);
  }
  auto local_bytes = static_cast<double>(entry.local_memory_bytes);
  for (const Argument& argument : launch.arguments)
    local_bytes += static_cast<double>(argument.local_bytes());
  if (local_bytes > static_cast<double>(device.local_memory_bytes)) {
    fail(Exit::device,
         "{} needs {} of local memory, but {} has {} (CL_DEVICE_LOCAL_MEM_SIZE); use smaller tiles",
         entry.name, format_bytes(local_bytes), device.name,
         format_bytes(device.local_memory_bytes));
  }
}

}  // namespace cldyno
