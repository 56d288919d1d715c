#include "features/tune/size_search.hpp"

#include <cmath>

#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {

SizeSearch::SizeSearch(Session& session, const Space& own_space, const TuneOptions& options,
                       Builders& builders, Team& team)
    : space(own_space),
      group(team, space.key(), space.device()),
      trials(session, space, options, builders),
      search(space.new_search(options.seed)),
      session_(session),
      options_(options),
      journal_(session, space.key(), team.rank()) {
  search.ranks = static_cast<std::int64_t>(group.size());
  if (group.shares_device())
    session.note(
        {"several ranks share one device, which disturbs the timing; start one rank for each "
         "device"});
}

void SizeSearch::explore(const std::vector<std::size_t>& starts, bool last) {
  start_ = now_seconds();
  // Each machine has its own stored winners.
  std::vector<std::size_t> agreed;
  for (const std::string& word :
       words_of(group.from_leader(join(Shape(starts.begin(), starts.end()), " "))))
    agreed.push_back(std::stoul(word));
  GuidedSearch guide = session_.timed("search", [&] {
    return GuidedSearch(space.points(), static_cast<std::uint64_t>(options_.seed), agreed);
  });
  resume(guide);
  search.resumed = std::ssize(results);
  while (!round_.all_done) {
    const bool done = is_spent(guide);
    const auto points = done ? std::vector<std::size_t>() : next_points(guide);
    const bool ends = points.size() == std::min(guide.untried(), options_.budget.trials - shared_);
    share(guide, make(points, last && ends), done);
  }
  search.seconds = elapsed();
}

void SizeSearch::also_try(const std::vector<std::string>& labels) {
  std::vector<std::size_t> points;
  for (const std::string& label : labels) {
    if (const auto point = space.find(label); point && tried_.insert(*point).second)
      points.push_back(*point);
  }
  trials.make(points, results, [&](const Result& result) {
    results.push_back(result);
    return true;
  });
}

bool SizeSearch::is_spent(const GuidedSearch& guide) const {
  return guide.untried() == 0 || shared_ >= options_.budget.trials ||
         (round_.seconds >= options_.budget.seconds && shared_ > 0);
}

void SizeSearch::resume(GuidedSearch& guide) {
  if (options_.restart) journal_.remove();
  const auto earlier = journal_.read();
  for (const Trial& trial : earlier) start_ = std::min(start_, now_seconds() - trial.seconds);
  share(guide, earlier, false);
  if (results.empty()) return;
  session_.note(
      {fmt::format("resuming after {}{}; --restart starts anew", counted(results.size(), "trial"),
                   search.label.empty() ? "" : " at " + search.label)});
}

void SizeSearch::share(GuidedSearch& guide, const std::vector<Trial>& own, bool done) {
  session_.timed("sharing",
                 [&] { round_ = group.share(own, elapsed(), trials.batch_size(shared_), done); });
  results.resize(shared_);
  for (const Trial& trial : round_.trials) {
    const auto point = space.find(trial.result.label);
    if (!point || !tried_.insert(*point).second) continue;
    guide.tell(*point, cost_of(trial.result));
    results.push_back(trial.result);
  }
  shared_ = results.size();
}

std::vector<std::size_t> SizeSearch::next_points(GuidedSearch& guide) {
  // Ranks must compare their outputs with the same first configuration.
  const bool needs_first = group.size() > 1 && trials.compares_peers() &&
                           std::ranges::none_of(results, [](const Result& result) {
                             return result.measurement.has_value();
                           });
  return session_.timed("search", [&] {
    auto points = guide.ask(
        needs_first ? 1 : std::min(round_.batch * group.size(), options_.budget.trials - shared_));
    std::erase_if(points, [&](std::size_t point) {
      if (space.is_valid(point)) return false;
      guide.tell(point, HUGE_VAL);
      --search.possible;
      return true;
    });
    return points;
  });
}

std::vector<Trial> SizeSearch::make(const std::vector<std::size_t>& points, bool last) {
  std::vector<std::size_t> own;
  for (std::size_t i = group.place(); i < points.size(); i += group.size())
    own.push_back(points[i]);
  std::vector<Trial> made;
  show_progress();
  const auto finished = [&](const Result& result) {
    journal_.add(made.emplace_back(Trial{elapsed(), result}));
    results.push_back(result);
    show_progress();
    return elapsed() < options_.budget.seconds;
  };
  trials.make(own, results, finished, last);
  return made;
}

void SizeSearch::show_progress() {
  const std::size_t most =
      std::min(static_cast<std::size_t>(search.possible), options_.budget.trials);
  session_.stage = trimmed(fmt::format("{} {}/{}", search.label, results.size(), most));
  const auto best = std::ranges::min_element(results, {}, cost_of);
  if (best == results.end()) return;
  const double pace = elapsed() / static_cast<double>(results.size());
  const double left = std::min(options_.budget.seconds - elapsed(),
                               pace * static_cast<double>(most - std::min(most, results.size())));
  session_.stage += fmt::format(", {:.0f} s left", std::max(0.0, left));
  if (best->measurement)
    session_.stage += fmt::format(", best {} at {},", format_seconds(cost_of(*best)), best->label);
  session_.observer.on_progress(session_.stage, {"search"});
}

}  // namespace cldyno
