#include "features/tune/tuner.hpp"

#include <cmath>
#include <set>

#include "support/text.hpp"
#include "support/units.hpp"

#include "engine/expansion.hpp"
#include "engine/tuned_store.hpp"
#include "features/tune/journal.hpp"
#include "features/tune/rank_group.hpp"
#include "features/tune/replay.hpp"
#include "features/tune/winner.hpp"

namespace cldyno {
namespace {

// All members of a rank group hold the same search, and so agree on the next trials without being
// told.
class Tuner {
 public:
  Tuner(Session& session, const Space& space, const TuneOptions& options,
        const RunnerFactory& make_runner, Team& team)
      : session_(session),
        space_(space),
        options_(options),
        key_(space.key()),
        group_(team, key_, space.device()),
        journal_(session, key_, team.rank()),
        trials_(session, space, options, make_runner),
        guide_(space.points(), static_cast<std::uint64_t>(options.seed)) {
    if (group_.shares_device())
      session.note(
          {"several ranks share one device, which disturbs the timing; start one rank for each "
           "device"});
  }

  // Returns the reports of all rank groups, with this one's first.
  std::vector<Report> run() {
    Search search = space_.new_search(options_.seed);
    search.ranks = static_cast<std::int64_t>(group_.size());
    resume();
    search.resumed = std::ssize(results_);
    while (!round_.all_done) {
      const auto points = next_points();
      share(make(points), points.empty());
    }
    search.seconds = elapsed();
    search.tried = results_.size();
    trials_.stop_building();
    if (group_.place() == 0) select_winner(session_, space_, trials_, results_, search);
    Report own;
    own.results = results_;
    own.searches = {search};
    std::vector<Report> reports;
    session_.timed("sharing", [&] { reports = group_.share(own); });
    store(reports.front());
    return reports;
  }

 private:
  [[nodiscard]] double elapsed() const { return now_seconds() - start_; }

  void resume() {
    if (options_.restart) journal_.remove();
    const auto earlier = journal_.read();
    for (const Trial& trial : earlier) start_ = std::min(start_, now_seconds() - trial.seconds);
    share(earlier, false);
    if (results_.empty()) return;
    session_.note({fmt::format("resuming after {}; --restart starts anew",
                               counted(results_.size(), "trial"))});
  }

  void share(const std::vector<Trial>& own, bool done) {
    session_.timed("sharing", [&] {
      round_ = group_.share(own, elapsed(), trials_.batch_size(shared_), done);
    });
    results_.resize(shared_);
    for (const Trial& trial : round_.trials) {
      const auto point = space_.find(trial.result.label);
      if (!point || !tried_.insert(*point).second) continue;
      guide_.tell(*point, cost_of(trial.result));
      results_.push_back(trial.result);
    }
    shared_ = results_.size();
  }

  // Returns the next points of the whole rank group.
  std::vector<std::size_t> next_points() {
    if (shared_ >= options_.budget.trials ||
        (round_.seconds >= options_.budget.seconds && shared_ > 0))
      return {};
    // Ranks must compare their outputs with the same first configuration.
    const bool needs_first = group_.size() > 1 && trials_.compares_peers() &&
                             std::ranges::none_of(results_, [](const Result& result) {
                               return result.measurement.has_value();
                             });
    std::vector<std::size_t> points;
    session_.timed("search", [&] {
      points = guide_.ask(
          needs_first ? 1
                      : std::min(round_.batch * group_.size(), options_.budget.trials - shared_));
    });
    return points;
  }

  std::vector<Trial> make(const std::vector<std::size_t>& points) {
    std::vector<std::size_t> own;
    for (std::size_t i = group_.place(); i < points.size(); i += group_.size())
      own.push_back(points[i]);
    std::vector<Trial> made;
    show_progress();
    trials_.make(own, results_, [&](const Result& result) {
      journal_.add(made.emplace_back(Trial{elapsed(), result}));
      results_.push_back(result);
      show_progress();
      return elapsed() < options_.budget.seconds;
    });
    return made;
  }

  void show_progress() {
    const std::size_t most = std::min(space_.points().size(), options_.budget.trials);
    session_.stage = fmt::format("{}/{}", results_.size(), most);
    const auto best = std::ranges::min_element(results_, {}, cost_of);
    if (best == results_.end()) return;
    const double pace = elapsed() / static_cast<double>(results_.size());
    const double left =
        std::min(options_.budget.seconds - elapsed(),
                 pace * static_cast<double>(most - std::min(most, results_.size())));
    session_.stage += fmt::format(", {:.0f} s left", std::max(0.0, left));
    if (best->measurement)
      session_.stage +=
          fmt::format(", best {} at {},", format_seconds(cost_of(*best)), best->label);
    session_.observer.on_progress(session_.stage, {"search"});
  }

  // Every rank stores the winner, since each may be on another machine.
  void store(Report& report) {
    Search& search = report.searches.front();
    try {
      search.stored = search.winner && store_winner(report.results[*search.winner]);
      journal_.remove();
    } catch (const Error& error) {
      session_.note(
          {fmt::format("the winner is not stored, so give its values with -D: {}", error.what())});
    }
  }

  bool store_winner(const Result& result) {
    const TunedStore store(space_.configuration(0));
    const auto winner = store.winner_of(result, space_.names());
    std::vector<std::string> unreadable;
    const auto old = store.find(unreadable);
    const std::string old_values = join(assignments(old.params), " ");
    if (old.verified && !winner.verified) {
      session_.note(
          {fmt::format("the stored winner {} was verified, so it stays; give --reference or "
                       "--expect to replace it",
                       old_values)});
      return false;
    }
    if (!old.params.empty() && old.params != winner.params)
      session_.note({"this replaces the stored winner " + old_values});
    store.store(winner, result.workload + " " + result.kernel);
    return true;
  }

  Session& session_;
  const Space& space_;
  const TuneOptions& options_;
  std::string key_;
  RankGroup group_;
  Journal journal_;
  Trials trials_;
  GuidedSearch guide_;
  double start_ = now_seconds();
  RankGroup::Round round_;
  std::vector<Result>
      results_;  // those that the rank group has shared, then this member's newer ones
  std::size_t shared_ = 0;
  std::set<std::size_t> tried_;
};

// Each search's indices move by the results before it.
void append_search(Report part, Report& report) {
  const std::size_t shift = report.results.size();
  Search search = part.searches.front();
  search.first_result = shift;
  if (search.winner) *search.winner += shift;
  for (auto& group : search.groups)
    std::ranges::for_each(group, [=](std::size_t& index) { index += shift; });
  for (Result& result : part.results) {
    if (result.measurement)
      std::ranges::for_each(result.measurement->ties, [=](std::size_t& index) { index += shift; });
  }
  append(report.results, part.results);
  report.searches.push_back(search);
}

}  // namespace

Report run_tuning(Session& session, Experiment experiment, const TuneOptions& options,
                  const RunnerFactory& make_runner, Team& team) {
  experiment.use_tuned = false;
  experiment.local_rank = local_rank_in(team);
  auto& devices = experiment.devices;
  if (devices.size() > 1 && team.exchange("").size() == 1)
    fail(Exit::usage,
         "tune takes one --device for each rank; run it once for each, or under mpirun");
  if (devices.size() > 1) devices = {devices[experiment.local_rank % devices.size()]};
  const ValueLists lists = take_lists(experiment.axes);
  const Configuration base = expand(session, experiment).front();
  const Space space = session.timed("planning", [&] { return Space(base, lists); });
  const auto parts = options.replay.empty()
                         ? Tuner(session, space, options, make_runner, team).run()
                         : std::vector{replay_search(space, options)};
  session.release_workers();
  Report report = session.report();
  for (const Report& part : parts) append_search(part, report);
  return report;
}

}  // namespace cldyno
