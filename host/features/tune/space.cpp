#include "features/tune/space.hpp"

#include "engine/options.hpp"
#include "planner/problem.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

constexpr std::int64_t max_combinations = 200000;

// The search takes neighbours in a list to be alike.
void sort_if_numbers(std::vector<std::string>& values) {
  const auto number = [](const std::string& text) { return whole_number(text, -1); };
  if (std::ranges::none_of(values, [&](const std::string& text) { return number(text) < 0; }))
    std::ranges::sort(values, {}, number);
}

std::string content_hash(const std::string& path) { return hash_text(map_file(path).bytes); }

}  // namespace

std::map<std::string, std::vector<std::string>> take_lists(Request& request) {
  std::map<std::string, std::vector<std::string>> lists;
  for (std::string& define : request.defines) {
    const auto [name, text] = split_binding(define);
    const auto values = split_list(text);
    if (name.empty() || values.size() < 2) continue;
    if (contains(values, "")) fail(Exit::usage, "-D {} has an empty value; give one", define);
    lists[name] = values;
    define = name + "=" + values.front();
  }
  return lists;
}

Space::Space(Row base, const std::map<std::string, std::vector<std::string>>& lists)
    : base_(std::move(base)) {
  if (base_.setup.kernel.precompiled)
    fail(Exit::usage, "{} has its parameters frozen; tune its source", base_.setup.kernel.path);
  const Point initial = make_axes(lists);
  if (axes_.empty()) {
    fail(Exit::usage,
         "{} has nothing to search; give lists such as -D TILE=8,16,32, or 'tune' keys with "
         "'values' in its header",
         base_.setup.kernel.name);
  }
  for (const Axis& axis : axes_) {
    combinations_ *= std::ssize(axis.values);
    if (combinations_ > max_combinations)
      fail(Exit::usage, "the space has over {} combinations; give fewer values", max_combinations);
  }
  find_possible(initial);
  const Configuration first = row(0).setup;
  base_.setup.first = merge(first.kernel.launch, first.flags);
}

Point Space::make_axes(const std::map<std::string, std::vector<std::string>>& lists) {
  Row probe = base_;
  probe.setup.verify = VerifyMode::off;
  try {
    resolve_program(*probe.workload, probe.setup, probe.draft);
  } catch (const Error&) {
    // Only its names are needed. If no combination is any better, the cause is told then.
  }
  auto offered = lists;
  for (const Tunable& tunable : probe.draft.launch.tunables) {
    if (base_.setup.flags.defines.contains(tunable.name) || tunable.values.empty()) continue;
    if (!probe.draft.scope.has(tunable.name)) continue;
    auto& values = offered[tunable.name] = {probe.draft.scope.value(tunable.name).text()};
    for (const Formula& value : tunable.values)
      values.push_back(probe.draft.scope.evaluate(value).text());
  }
  Point initial;
  for (const auto& [name, values] : offered) {
    Axis& axis = axes_.emplace_back(Axis{name, {}});
    for (const std::string& value : values) {
      if (!contains(axis.values, value)) axis.values.push_back(value);
    }
    sort_if_numbers(axis.values);
    initial.push_back(
        static_cast<int>(std::ranges::find(axis.values, values.front()) - axis.values.begin()));
  }
  return initial;
}

void Space::find_possible(const Point& initial) {
  std::optional<Error> first_refusal;
  const auto consider = [&](const Point& point) {
    Row trial = row_at(point);
    trial.setup.verify = VerifyMode::off;
    try {
      resolve_program(*trial.workload, trial.setup, trial.draft);
      by_label_[label_at(point)] = points_.size();
      points_.push_back(point);
    } catch (const Error& error) {
      // Such as a local size that comes to 0.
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
    fail(first_refusal->code(), "no configuration is possible; with {}: {}", label_at(initial),
         first_refusal->what());
}

Row Space::row_at(const Point& point) const {
  Row row = base_;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const std::string& value = axes_[axis].values[static_cast<std::size_t>(point[axis])];
    row.setup.flags.defines[axes_[axis].name] = {value, "-D " + axes_[axis].name + "=" + value};
  }
  row.draft.result.label = label_at(point);
  return row;
}

std::string Space::label_at(const Point& point) const {
  std::vector<std::string> parts(axes_.size());
  for (std::size_t axis = 0; axis < axes_.size(); ++axis)
    parts[axis] =
        axes_[axis].name + "=" + axes_[axis].values[static_cast<std::size_t>(point[axis])];
  return as_utf8(join(parts, " "));
}

std::vector<std::string> Space::names() const { return names_of(axes_); }

std::optional<std::size_t> Space::find(const std::string& label) const {
  const auto found = by_label_.find(label);
  return found != by_label_.end() ? std::optional(found->second) : std::nullopt;
}

Search describe_search(const Space& space, const Request& request) {
  Search search;
  search.device = space.row(0).setup.device.name;
  search.seed = request.seed;
  search.combinations = space.combinations();
  search.possible = std::ssize(space.points());
  return search;
}

std::string Space::key() const {
  Row first = row(0);
  resolve_program(*first.workload, first.setup, first.draft);
  const VerifySpec& verify = first.workload->verify;
  std::string text = fmt::format("{} {} {} {} {} {} {} {}", first.draft.result.id,
                                 first.setup.device.driver, verify.reference.text,
                                 verify.tolerance.text, verify.ulp.text, join(verify.outputs),
                                 static_cast<int>(first.setup.verify), first.setup.timeout_seconds);
  for (const auto& [name, file] : verify.expect) text += " " + name + "=" + content_hash(file.text);
  const Bindings values =
      first.workload->open ? first.setup.bindings : all_bindings(*first.workload, first.setup);
  for (const auto& [name, value] : values) {
    if (value.text.starts_with('@')) text += " " + content_hash(value.text.substr(1));
  }
  for (const Program& program : first.draft.plan.programs) text += " " + program.source_hash;
  for (const Axis& axis : axes_) text += "\n" + axis.name + "=" + join(axis.values);
  return hash_text(text);
}

}  // namespace cldyno
