#include "features/tune/space.hpp"

#include "engine/describe.hpp"
#include "engine/sweep.hpp"
#include "planner/planner.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

constexpr std::int64_t max_space = 200000;

// The search takes neighbours in a list to be alike.
void sort_if_counts(std::vector<Value>& values) {
  const auto count = [](const Value& value) { return whole_number(value.spelling()).value_or(-1); };
  if (std::ranges::none_of(values, [&](const Value& value) { return count(value) < 0; }))
    std::ranges::sort(values, {}, count);
}

std::string content_hash(const std::string& path) { return hash_text(map_file(path).bytes); }

// The reference makes no difference to which configurations are valid.
Prepared prepare_unverified(Configuration configuration) {
  configuration.verify = VerifyMode::off;
  Notices ignored;
  return prepare(std::move(configuration), ignored);
}

// Returns the lists, and for each other tunable its default and the values that the kernel offers.
ValueLists offered_values(const Configuration& base, ValueLists offered) {
  Prepared probe;
  try {
    probe = prepare_unverified(base);
  } catch (const PlanningError& error) {
    // Only its names are needed. If no other combination is valid either, the cause is told then.
    probe = *error.progress;
  }
  Scope& scope = probe.symbols.scope;
  for (const Tunable& tunable : probe.launch.tunables) {
    if (base.flags.defines.contains(tunable.name) || tunable.values.empty()) continue;
    if (!scope.has(tunable.name)) continue;
    auto& values = offered[tunable.name] = {Value(scope.value(tunable.name), {})};
    for (const Value& value : tunable.values)
      values.emplace_back(scope.evaluate(value), value.origin());
  }
  return offered;
}

}  // namespace

ValueLists take_lists(Axes& axes) {
  ValueLists lists;
  for (auto& [name, values] : axes.defines) {
    if (values.size() < 2) continue;
    lists[name] = values;
    values.resize(1);
  }
  return lists;
}

Space::Space(Configuration base, const ValueLists& lists) : base_(std::move(base)) {
  if (base_.kernel.precompiled)
    fail(Exit::usage, "{} has its parameters fixed at compile time; tune its source",
         base_.kernel.path);
  const Point initial = make_axes(lists);
  if (axes_.empty()) {
    fail(Exit::usage,
         "{} has nothing to search; give lists such as -D TILE=8,16,32, or 'tune' keys with "
         "'values' in its header",
         base_.kernel.name);
  }
  for (const NamedValues& axis : axes_) {
    combinations_ *= std::ssize(axis.values);
    if (combinations_ > max_space)
      fail(Exit::usage, "the space has over {} combinations; give fewer values", max_space);
  }
  find_valid(initial);
  base_.first = merge(base_.kernel.launch, configuration(0).flags);
}

Point Space::make_axes(const ValueLists& lists) {
  Point initial;
  for (const auto& [name, values] : offered_values(base_, lists)) {
    NamedValues& axis = axes_.emplace_back(NamedValues{name, {}});
    const auto position = [&](const Value& value) {
      return std::ranges::find(axis.values, value.spelling(), &Value::spelling) -
             axis.values.begin();
    };
    for (const Value& value : values) {
      if (position(value) == std::ssize(axis.values)) axis.values.push_back(value);
    }
    sort_if_counts(axis.values);
    initial.push_back(static_cast<int>(position(values.front())));
  }
  return initial;
}

void Space::find_valid(const Point& initial) {
  std::optional<Error> first_refusal;
  const auto consider = [&](const Point& point) {
    try {
      by_label_[prepare_unverified(configuration_at(point)).configuration.label] = points_.size();
      points_.push_back(point);
    } catch (const Error& error) {
      // Any mistake rules the point out, such as a local size that comes to 0.
      if (!first_refusal) first_refusal = error;
    }
  };
  consider(initial);
  for (std::int64_t number = 0; number < combinations_; ++number) {
    Point point(axes_.size());
    std::int64_t rest = number;
    for (std::size_t axis = axes_.size(); axis-- > 0; rest /= std::ssize(axes_[axis].values))
      point[axis] = static_cast<int>(rest % std::ssize(axes_[axis].values));
    if (point != initial) consider(point);
  }
  if (points_.empty() && first_refusal)
    throw first_refusal->prefixed(
        fmt::format("no configuration is possible; with {}: ", configuration_at(initial).label));
}

Configuration Space::configuration_at(const Point& point) const {
  Configuration configuration = base_;
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Value& value = axes_[axis].values[static_cast<std::size_t>(point[axis])];
    set_define(configuration, axes_[axis].name, value);
    parts.push_back(axes_[axis].name + "=" + value.spelling());
  }
  configuration.label = as_utf8(join(parts, " "));
  return configuration;
}

std::vector<std::string> Space::names() const { return names_of(axes_); }

std::optional<std::size_t> Space::find(const std::string& label) const {
  const auto found = by_label_.find(label);
  return found != by_label_.end() ? std::optional(found->second) : std::nullopt;
}

Search Space::new_search(std::int64_t seed) const {
  Search search;
  search.device = device().name;
  search.seed = seed;
  search.combinations = combinations_;
  search.possible = std::ssize(points_);
  return search;
}

std::string Space::key() const {
  Notices ignored;
  const Prepared prepared = prepare(configuration(0), ignored);
  const Configuration& first = prepared.configuration;
  const VerifySpec& verify = first.workload->verify;
  std::string text = fmt::format(
      "{} {} {} {} {} {} {} {}", describe_configuration(prepared).id, first.device.driver,
      verify.reference.text(), verify.tolerance.spelling(), verify.ulp.spelling(),
      join(verify.outputs), static_cast<int>(first.verify), first.timeout_seconds);
  for (const auto& [option, values] : {std::pair("rtol", verify.rtol), {"atol", verify.atol}}) {
    for (const auto& [name, value] : values)
      text += fmt::format(" {} {}={}", option, name, value.spelling());
  }
  for (const auto& [name, match] : verify.match)
    text += fmt::format(" {}:{}", name, static_cast<int>(match));
  for (const std::string& word : verify.checker)
    text += " " + (std::filesystem::is_regular_file(word) ? content_hash(word) : word);
  for (const auto& [name, file] : verify.expect)
    text += " " + name + "=" + content_hash(*file.file());
  for (const auto& [name, value] : first.workload->open ? first.bindings : all_bindings(first)) {
    if (const std::string* path = value.file()) text += " " + content_hash(*path);
  }
  for (const Program& program : prepared.plan.programs) text += " " + program.source_hash;
  for (const NamedValues& axis : axes_)
    text += "\n" + axis.name + "=" + join(spellings_of(axis.values));
  return hash_text(text);
}

}  // namespace cldyno
