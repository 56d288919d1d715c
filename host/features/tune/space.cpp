#include "features/tune/space.hpp"

#include <cmath>
#include <cstring>

#include "engine/execution.hpp"
#include "engine/expand/expansion.hpp"
#include "features/tune/enumeration.hpp"
#include "planner/planner.hpp"
#include "support/caller.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

// Planning takes up to some milliseconds, so in a larger space it waits until a point is to be
// tried.
constexpr std::size_t most_planned = 1000;
// Where only the planner can test a condition, it is worth planning this many.
constexpr std::size_t most_planned_if_needed = 200000;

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

// Only its names are needed. If no other combination is valid either, the cause is told then.
Prepared prepare_probe(const Configuration& base) {
  try {
    return prepare_unverified(base);
  } catch (const PlanningError& error) {
    return *error.progress;
  }
}

// Returns the lists, and for each other tunable its default and the values that the kernel offers.
ValueLists offered_values(Prepared probe, ValueLists offered) {
  const Configuration& base = probe.configuration;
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
  const Prepared probe = prepare_probe(base_);
  const Point initial = make_axes(offered_values(probe, lists));
  if (axes_.empty()) {
    fail(Exit::usage,
         "{} has nothing to search; give lists such as -D TILE=8,16,32, or 'tune' keys with "
         "'values' in its header",
         base_.kernel.name);
  }
  for (const NamedValues& axis : axes_) {
    if (__builtin_mul_overflow(combinations_, std::ssize(axis.values), &combinations_))
      fail(Exit::usage, "the space has over 2^63 combinations; give fewer values");
  }
  const Conditions conditions = conditions_of(probe, axes_);
  try {
    points_ = enumerate_points(conditions.axes, conditions.all);
  } catch (const Error&) {
    // A mistake in a condition may be why it has ruled nothing out.
    if (const auto refusal = refusal_of(initial); refusal && !conditions.complete)
      throw Error(*refusal);
    throw;
  }
  all_planned_ = points_.size() <= (conditions.complete ? most_planned : most_planned_if_needed);
  drop_invalid(initial);
  base_.first = merge(base_.kernel.launch, configuration(0).flags);
}

Point Space::make_axes(const ValueLists& offered) {
  Point initial;
  for (const auto& [name, values] : offered) {
    NamedValues& axis = axes_.emplace_back(NamedValues{name, {}});
    auto& indices = indices_.emplace_back();
    for (const Value& value : values) {
      if (indices.emplace(as_utf8(value.spelling()), 0).second) axis.values.push_back(value);
    }
    sort_if_counts(axis.values);
    for (std::size_t i = 0; i < axis.values.size(); ++i)
      indices[as_utf8(axis.values[i].spelling())] = static_cast<int>(i);
    initial.push_back(indices.at(as_utf8(values.front().spelling())));
  }
  return initial;
}

std::optional<Error> Space::refusal_of(const Point& point) const {
  try {
    prepare_unverified(configuration_at(point));
    return std::nullopt;
  } catch (const Error& error) {
    return error;  // any mistake rules the point out, such as a local size that comes to 0
  }
}

void Space::drop_invalid(const Point& initial) {
  const auto refusal = refusal_of(initial);
  std::vector<bool> valid(points_.size(), true);
  bool any = !refusal;
  // A mistake such as an unknown name refuses every point in the same words, which a sample shows.
  bool hopeless = refusal && points_.size() > most_planned;
  for (std::size_t i = 0; hopeless && i < most_planned; ++i) {
    const auto own = refusal_of(points_[(i * 2654435761U) % points_.size()]);
    hopeless = own && std::strcmp(own->what(), refusal->what()) == 0;
  }
  const std::size_t most = hopeless ? 0 : std::min(points_.size(), most_planned_if_needed);
  for (std::size_t i = 0; i < most && (all_planned_ || !any); ++i) {
    valid[i] = !refusal_of(points_[i]);
    any = any || valid[i];
  }
  if (refusal && !any)
    throw refusal->prefixed(fmt::format("no configuration is possible; with {}: ",
                                        trimmed(size_label() + " " + label_at(initial))));
  points_.keep(valid);
  if (!refusal) points_.put_first(points_.find(initial).value_or(0));
}

bool Space::is_valid(std::size_t point) const {
  return all_planned_ || !refusal_of(points_[point]);
}

Configuration Space::configuration_at(const Point& point) const {
  Configuration configuration = base_;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis)
    set_define(configuration, axes_[axis].name,
               axes_[axis].values[static_cast<std::size_t>(point[axis])]);
  configuration.label = label_at(point);
  return configuration;
}

std::string Space::label_at(const Point& point) const {
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis)
    parts.push_back(axes_[axis].name + "=" +
                    axes_[axis].values[static_cast<std::size_t>(point[axis])].spelling());
  return as_utf8(join(parts, " "));
}

std::optional<std::size_t> Space::find(const std::string& label) const {
  Point point(axes_.size());
  std::string rest = " " + label;
  for (std::size_t axis = axes_.size(); axis-- > 0;) {
    const std::string start = " " + axes_[axis].name + "=";
    const auto at = rest.rfind(start);
    if (at == std::string::npos) return std::nullopt;
    const auto index = indices_[axis].find(rest.substr(at + start.size()));
    if (index == indices_[axis].end()) return std::nullopt;
    point[axis] = index->second;
    rest.resize(at);
  }
  return rest.empty() ? points_.find(point) : std::nullopt;
}

std::optional<std::size_t> Space::find_like(
    const std::map<std::string, std::string>& values) const {
  Point point = points_[0];
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const auto wanted = values.find(axes_[axis].name);
    if (wanted == values.end()) continue;
    const auto distance = [&](const auto& offered) {
      const auto own = whole_number(offered.first);
      const auto other = whole_number(wanted->second);
      if (own && other) return std::abs(static_cast<double>(*own) - static_cast<double>(*other));
      return offered.first == wanted->second ? 0 : HUGE_VAL;
    };
    const auto closest = std::ranges::min_element(indices_[axis], {}, distance);
    if (std::isfinite(distance(*closest))) point[axis] = closest->second;
  }
  const auto found = points_.find(point);
  return found && is_valid(*found) ? found : std::nullopt;
}

Search Space::new_search(std::int64_t seed) const {
  Search search;
  search.device = device().name;
  search.label = size_label();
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
    text += " " + (std::filesystem::is_regular_file(real_path(word)) ? content_hash(word) : word);
  if (!verify.function.empty())
    text += " " + content_hash(verify.function.substr(0, verify.function.find('(')));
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
