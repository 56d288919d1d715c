#include "features/tune/tuner.hpp"

#include <cmath>
#include <utility>

#include "engine/expand/expansion.hpp"
#include "engine/stores/tuned_store.hpp"
#include "features/tune/search.hpp"
#include "features/tune/size_search.hpp"
#include "features/tune/space.hpp"
#include "features/tune/trials.hpp"
#include "planner/launch/placement.hpp"
#include "planner/planner.hpp"
#include "report/json/json.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Returns the rivals that were timed at the space's size, without that size in their labels.
std::vector<TimedRival> recorded_rivals(const Report& recorded, const Space& space) {
  const auto search = std::ranges::find(recorded.searches, space.size_label(), &Search::label);
  if (search == recorded.searches.end()) return {};
  return transformed(search->rivals, [&](std::size_t place) {
    Result result = recorded.results.at(place);
    result.label = trimmed(result.label.erase(0, search->label.size()));
    return TimedRival{place, result};
  });
}

// Keeps the results of one size, and takes the size out of their labels.
void keep_size(std::vector<Result>& results, const std::string& size_label) {
  if (size_label.empty()) return;
  const std::string size = size_label + " ";
  std::erase_if(results, [&](const Result& result) { return !result.label.starts_with(size); });
  for (Result& result : results) {
    result.label.erase(0, size.size());
    result.agrees_with.erase(0, size.size());
  }
}

// A replay looks its times up in an earlier report. It shows what a budget or a seed would have
// found, at no cost.
Report replay_search(const Space& space, const TuneOptions& options) {
  Report recorded = load_report(options.replay);
  const auto rivals = recorded_rivals(recorded, space);
  keep_size(recorded.results, space.size_label());
  std::map<std::size_t, const Result*> by_point;
  Notices ignored;
  Prepared first = prepare(space.configuration(0), ignored);
  Scope& scope = first.symbols.scope;
  for (const Result& result : recorded.results) {
    for (const auto& [name, value] : result.variables) {
      if (result.label != first.configuration.label || !scope.has(name) || !value.is_integer() ||
          scope.value(name).real() == value.real())
        continue;
      fail(Exit::usage, "{} was recorded with {}={}; give the same values", options.replay, name,
           value.text());
    }
    if (const auto point = space.find(result.label)) by_point.emplace(*point, &result);
  }
  GuidedSearch guide(space.points(), static_cast<std::uint64_t>(options.seed));
  for (std::size_t point = 0; point < space.points().size(); ++point) {
    if (by_point.contains(point)) continue;
    if (!space.is_valid(point)) {
      guide.tell(point, HUGE_VAL);
      continue;
    }
    fail(Exit::usage,
         "{} has {} of the {} configurations; record all with the same command and --budget all",
         options.replay, by_point.size(), space.points().size());
  }
  Report report;
  Search& search = report.searches.emplace_back(space.new_search(options.seed));
  search.possible = std::ssize(by_point);
  search.tried = std::min(options.budget.trials, by_point.size());
  while (report.results.size() < search.tried) {
    const std::size_t point = guide.ask(1).front();
    Result& result = report.results.emplace_back(*by_point.at(point));
    guide.tell(point, cost_of(result));
    if (!result.measurement) continue;
    if (!search.winner || cost_of(result) < cost_of(report.results[*search.winner]))
      search.winner = report.results.size() - 1;
  }
  search.effects = effects_in(space, report.results);
  const auto unbeaten =
      search.winner ? unbeaten_by(report.results[*search.winner], rivals) : std::nullopt;
  add_rivals(rivals, report.results, search);
  if (unbeaten) {
    search.unbeaten = search.rivals[*unbeaten];
    search.winner.reset();
  }
  for (Result& result : report.results) {
    if (!result.measurement) continue;
    result.measurement->rank = 0;
    result.measurement->ties.clear();
  }
  return report;
}

// The second look takes this fraction of the search's time, or this many seconds if that is more.
constexpr double second_look_fraction = 0.1;
constexpr double least_second_look_seconds = 1;

// Returns the numbers that state the problem's size: the whole variables and whatever is swept, or
// else the lengths of the buffers.
std::map<std::string, std::int64_t> size_numbers(const Space& space, const Result& typical) {
  auto all = parse_problem_size(problem_size(space.configuration(0))).numbers;
  // The key of a stored winner has a file's bytes, which an application does not know.
  for (const auto& [name, length] : typical.lengths)
    if (all.contains(name)) all[name] = length;
  auto chosen = all;
  std::erase_if(chosen, [&](const auto& size) {
    const auto variable = typical.variables.find(size.first);
    const bool is_headline = contains(typical.headline, size.first) &&
                             variable != typical.variables.end() && variable->second.is_integer();
    return !is_headline &&
           (" " + space.size_label()).find(" " + size.first + "=") == std::string::npos;
  });
  return chosen.empty() ? all : chosen;
}

// Returns the report of one size. Its results are labelled with that size too.
Report size_report(const Space& space, Search search, std::vector<Result> results) {
  search.tried = results.size() - search.rivals.size();
  search.size = size_numbers(space, results.at(search.winner.value_or(0)));
  for (Result& result : results) {
    result.label = trimmed(search.label + " " + result.label);
    if (!result.agrees_with.empty())
      result.agrees_with = trimmed(search.label + " " + result.agrees_with);
  }
  Report report;
  report.results = std::move(results);
  report.searches = {search};
  return report;
}

class Tuner {
 public:
  Tuner(Session& session, const std::vector<Space>& spaces, TuneOptions options,
        WorkloadOverrides overrides, const RunnerFactory& make_runner, Team& team)
      : session_(session),
        options_(std::move(options)),
        overrides_(std::move(overrides)),
        builders_(make_runner, spaces.front().device()) {
    options_.budget.seconds /= static_cast<double>(spaces.size()) * (1 + second_look_fraction);
    for (const Space& space : spaces)
      sizes_.emplace_back(session, space, options_, builders_, team);
  }

  // Returns the reports of all rank groups, with this one's first.
  std::vector<Report> run(bool starts_from_stored) {
    for (SizeSearch& size : sizes_)
      size.explore(starts_for(size.space, starts_from_stored), sizes_.size() == 1);
    RankGroup& group = sizes_.front().group;
    Report own;
    if (group.place() == 0) own = conclude();
    builders_.stop();
    auto reports = session_.timed("sharing", [&] { return group.share(own); });
    for (std::size_t i = 0; i < sizes_.size(); ++i)
      store(sizes_[i], reports.front().searches.at(i), reports.front().results);
    return reports;
  }

 private:
  std::vector<std::size_t> starts_for(const Space& space, bool from_stored) {
    std::vector<std::size_t> starts;
    const auto add = [&](const std::map<std::string, std::string>& values) {
      const auto point = values.empty() ? std::nullopt : space.find_like(values);
      if (point && !contains(starts, *point)) starts.push_back(*point);
      return point;
    };
    if (from_stored) {
      const TunedStore store(space.configuration(0));
      Notices ignored;
      TunedStore::Winner stored = store.find(ignored);
      if (stored.params.empty()) stored = store.find_nearest();
      if (const auto point = add(stored.params))
        session_.note({fmt::format("the search starts from {}, {}", space.label(*point),
                                   stored.tuned_for.empty()
                                       ? "the stored winner"
                                       : "like the winner that was tuned " + stored.tuned_for)});
    }
    // The size before this one is likely the nearest, so it comes first.
    for (std::size_t i = sizes_.size(); i-- > 0;) {
      const auto best = std::ranges::min_element(sizes_[i].results, {}, cost_of);
      if (best != sizes_[i].results.end() && best->measurement) add(best->params);
    }
    return starts;
  }

  Report conclude() {
    if (sizes_.size() == 1) builders_.retire();
    // The winner is verified in a new worker, and a GPU's context takes long to open.
    if (const Space& space = sizes_.front().space; space.device().type == DeviceType::gpu)
      session_.runner.stand_by(placement_of(space.configuration(0)));
    for (SizeSearch& size : sizes_) {
      take_second_look(
          session_, size.trials, size.results,
          std::max(least_second_look_seconds, second_look_fraction * size.search.seconds));
      size.search.effects =
          session_.timed("search", [&] { return effects_in(size.space, size.results); });
    }
    const auto candidates = overall_candidates(sizes_);
    for (SizeSearch& size : sizes_) size.also_try(candidates);
    for (SizeSearch& size : sizes_)
      select_winner(session_, size, candidates,
                    ready_rivals(session_, size.space, options_.rivals, overrides_));
    select_overall(session_, sizes_);
    Report report;
    for (SizeSearch& size : sizes_) {
      add_rivals(size.rivals, size.results, size.search);
      report.add_searches(size_report(size.space, size.search, size.results));
    }
    return report;
  }

  // Every rank stores the winner, since each may be on another machine.
  void store(SizeSearch& size, Search& search, const std::vector<Result>& results) {
    try {
      search.stored = search.winner && store_winner(size.space, results[*search.winner]);
      size.forget_journal();
    } catch (const Error& error) {
      session_.note(
          {fmt::format("the winner is not stored, so give its values with -D: {}", error.what())});
    }
  }

  bool store_winner(const Space& space, const Result& result) {
    const TunedStore store(space.configuration(0));
    const auto winner = store.winner_of(result, names_of(space.axes()));
    std::vector<std::string> unreadable;
    const auto old = store.find(unreadable);
    const std::string old_values = join(assignments(old.params), " ") +
                                   (space.size_label().empty() ? "" : " at " + space.size_label());
    if (old.verified && !winner.verified) {
      session_.note(
          {fmt::format("the stored winner {} was verified, so it stays; give --reference or "
                       "--expect to replace it",
                       old_values)});
      return false;
    }
    if (!old.params.empty() && old.params != winner.params)
      session_.note({"this replaces the stored winner " + old_values});
    store.store(winner);
    return true;
  }

  Session& session_;
  TuneOptions options_;
  WorkloadOverrides overrides_;
  Builders builders_;
  std::deque<SizeSearch> sizes_;
};

std::vector<Space> spaces_of(const std::vector<Configuration>& sizes, const ValueLists& lists) {
  std::vector<Space> spaces;
  std::map<std::string, std::string> labels;
  for (const Configuration& size : sizes) {
    if (const auto [other, is_new] = labels.emplace(problem_size(size), size.label); !is_new)
      fail(Exit::usage,
           "{} and {} are the same problem size, and tune keeps one winner for each size; give "
           "lists only for sizes, and use compare to sweep other values",
           other->second, size.label);
    spaces.emplace_back(size, lists);
  }
  return spaces;
}

}  // namespace

Report run_tuning(Session& session, Experiment experiment, const TuneOptions& options,
                  const RunnerFactory& make_runner, Team& team) {
  const bool starts_from_stored = std::exchange(experiment.use_tuned, false);
  experiment.local_rank = local_rank_in(team);
  auto& devices = experiment.devices;
  if (devices.size() > 1 && team.exchange("").size() == 1)
    fail(Exit::usage,
         "tune takes one --device for each rank; run it once for each, or under mpirun");
  if (devices.size() > 1) devices = {devices[experiment.local_rank % devices.size()]};
  const ValueLists lists = take_lists(experiment.axes);
  auto sizes = expand(session, experiment);
  // A name may stand for several kernels, of which the first is tuned.
  std::erase_if(sizes, [first = sizes.front()](const Configuration& size) {
    return size.kernel.name != first.kernel.name || size.device.index != first.device.index;
  });
  const auto spaces = session.timed("planning", [&] { return spaces_of(sizes, lists); });
  std::vector<Report> parts;
  if (options.replay.empty()) {
    parts = Tuner(session, spaces, options, experiment.workload_overrides, make_runner, team)
                .run(starts_from_stored);
  } else {
    for (const Space& space : spaces) {
      const Report replayed = replay_search(space, options);
      parts.push_back(size_report(space, replayed.searches.front(), replayed.results));
    }
  }
  session.release_workers();
  Report report = session.report();
  for (const Report& part : parts) report.add_searches(part);
  return report;
}

}  // namespace cldyno
