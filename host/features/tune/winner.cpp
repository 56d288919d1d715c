// From the trials to a winner: the best few are timed again, in turns, and the winner is verified
// in a new worker.
#include "features/tune/size_search.hpp"

#include <cmath>
#include <numeric>

#include "support/text.hpp"

#include "engine/build/building.hpp"
#include "engine/comparison.hpp"
#include "engine/measure/fault_finding.hpp"
#include "engine/measure/measurements.hpp"
#include "engine/results/results.hpp"

namespace cldyno {
namespace {

constexpr std::size_t max_finalists = 8;
// The trials' few samples can be off by this much.
constexpr double finalist_margin = 1.3;

std::vector<std::vector<std::size_t>> groups_of(const std::vector<Result>& results) {
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i].measurement) continue;
    const auto own = std::ranges::find(groups, results[i].agrees_with, [&](const auto& group) {
      return results[group.front()].agrees_with;
    });
    (own != groups.end() ? *own : groups.emplace_back()).push_back(i);
  }
  std::ranges::stable_sort(groups, std::greater(), &std::vector<std::size_t>::size);
  return groups;
}

std::vector<std::size_t> close_to_best(const std::vector<Result>& results) {
  std::vector<std::size_t> order(results.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t place) { return cost_of(results[place]); });
  order.resize(std::min(order.size(), max_finalists));
  const double best = best_cost(results);
  std::erase_if(
      order, [&](std::size_t place) { return cost_of(results[place]) > finalist_margin * best; });
  return order;
}

class FinalRound {
 public:
  FinalRound(Session& session, SizeSearch& size, const std::vector<Execution>& rivals)
      : session_(session),
        space_(size.space),
        trials_(size.trials),
        results_(size.results),
        rivals_(size.rivals),
        first_finalist_(rivals.size()),
        executions_(rivals) {}

  // Decides nothing if a failure leaves no winner, since the other trials may then hold one.
  void run(const std::vector<std::string>& invited, Search& search) {
    const auto ran = [&](std::size_t place) { return results_[place].measurement.has_value(); };
    choose(invited);
    for (const std::size_t place : places_) {
      Execution& finalist = executions_.emplace_back(trials_.ready(point_of(place)));
      agreements_.push_back(trials_.verify(finalist, results_));
      verify_further(session_, finalist);
      if (!finalist.alive()) results_[place] = result_of(finalist);
    }
    // Slower trials now deserve the places of those that failed.
    if (!std::ranges::all_of(places_, ran)) return;
    trials_.stop_building();
    time_all();
    for (int again = 0; again < 2 && hides_gap(); ++again) time_all();
    while (const auto candidate = leader()) {
      if (!holds_up(*candidate)) continue;
      search.winner = places_[*candidate];
      return;
    }
    if (!std::ranges::all_of(places_, ran)) return;
    if (const auto rival = unbeaten_by(results_[places_[fastest()]], rivals_))
      search.unbeaten = rivals_[*rival].place;
  }

 private:
  [[nodiscard]] std::size_t point_of(std::size_t place) const {
    return space_.find(results_[place].label).value_or(0);
  }

  // The finalists keep the space's order. The default comes first, so that without rivals
  // speedups are over it.
  void choose(const std::vector<std::string>& invited) {
    const auto close = close_to_best(results_);
    for (std::size_t place = 0; place < results_.size(); ++place) {
      const Result& result = results_[place];
      // A finalist of an earlier round stays one, so that all ranks come from the same round.
      if (result.measurement && (contains(close, place) || contains(invited, result.label) ||
                                 point_of(place) == 0 || result.measurement->rank != 0))
        places_.push_back(place);
    }
    std::ranges::sort(places_, {}, [&](std::size_t place) { return point_of(place); });
  }

  void time_all() {
    // The budget allows some twenty turns. It sets the steps in a sample, so it never
    // changes.
    const double least = space_.device().type == DeviceType::gpu ? 0.02 : 0.1;
    if (rounds_done_ == 0) budget_seconds_ = std::clamp(22 * step_seconds(fastest()), least, 2.0);
    const std::int64_t samples = trials_.options().samples;
    const Sampling sampling{Sampling::Style::interleaved, budget_seconds_,
                            samples != 0 ? std::max<std::int64_t>(samples, 3) : 0,
                            executions_.front().plan().placement.end_to_end};
    Group group;
    for (Execution& execution : executions_) group.push_back(&execution);
    take_samples(session_, Schedule(sampling, group, true), rounds_done_, [] {});
    publish();
  }

  void publish() {
    Report report;
    add_results(executions_, report);
    std::vector<std::size_t> places(first_finalist_);
    std::iota(places.begin(), places.end(), results_.size());
    append(places, places_);
    rivals_.clear();
    for (std::size_t i = 0; i < places.size(); ++i) {
      Result& result = report.results[i];
      if (result.measurement) {
        for (std::size_t& other : result.measurement->ties) other = places[other];
      }
      if (i < first_finalist_) {
        // Rivals may differ in nothing but their source, which an id does not cover.
        result.flags["rival"] = result.label;
        result.id = result_id(result);
        rivals_.push_back({places[i], result});
      } else {
        result.agrees_with = agreements_[i - first_finalist_];
        results_[places[i]] = result;
      }
    }
  }

  [[nodiscard]] double step_seconds(std::size_t finalist) const {
    return results_[places_[finalist]].ranked_seconds();
  }

  [[nodiscard]] double noise_of(std::size_t finalist) const {
    const auto& measured = results_[places_[finalist]].measurement;
    return measured ? measured->spread.value_or(HUGE_VAL) : 0;
  }

  [[nodiscard]] std::size_t fastest() const {
    std::size_t best = 0;
    for (std::size_t i = 1; i < places_.size(); ++i)
      best = step_seconds(i) < step_seconds(best) ? i : best;
    return best;
  }

  [[nodiscard]] bool can_win(std::size_t finalist) const {
    const Result& result = results_[places_[finalist]];
    return result.measurement && !unbeaten_by(result, rivals_);
  }

  // Of the finalists that beat the rivals, this returns the first that ties with the fastest, so
  // that noise does not choose among equals.
  [[nodiscard]] std::optional<std::size_t> leader() const {
    const std::size_t best = fastest();
    const auto& measured = results_[places_[best]].measurement;
    if (!measured || !can_win(best)) return std::nullopt;
    for (std::size_t i = 0; i < best; ++i) {
      // A tie also covers a small difference that is beyond the noise, as on a GPU.
      if (can_win(i) && contains(measured->ties, places_[i]) &&
          step_seconds(i) <= step_seconds(best) * (1 + noise_of(i) + noise_of(best)))
        return i;
    }
    return best;
  }

  // Whether a tie keeps a much faster finalist from winning. That deserves more evidence.
  [[nodiscard]] bool hides_gap() const {
    const double limit = 1.03 * step_seconds(fastest());
    if (const auto first = leader()) return step_seconds(*first) > limit;
    const auto rival = unbeaten_by(results_[places_[fastest()]], rivals_);
    return rival && rivals_[*rival].result.ranked_seconds() > limit;
  }

  bool holds_up(std::size_t finalist) {
    const Execution fresh = confirm(session_, space_, trials_, results_, places_[finalist]);
    if (fresh.alive()) return true;
    executions_[first_finalist_ + finalist].fail(fresh.status(), fresh.message());
    publish();
    return false;
  }

  Session& session_;
  const Space& space_;
  Trials& trials_;
  std::vector<Result>& results_;
  std::vector<TimedRival>& rivals_;
  std::size_t first_finalist_;           // among the executions
  std::vector<Execution> executions_;    // the rivals come first, so that speedups are over them
  std::vector<std::size_t> places_;      // of the finalists, among the results
  std::vector<std::string> agreements_;  // the Result::agrees_with of each finalist
  std::int64_t rounds_done_ = 0;
  double budget_seconds_ = 0;
};

}  // namespace

void take_second_look(Session& session, Trials& trials, std::vector<Result>& results,
                      double seconds) {
  const auto close = close_to_best(results);
  // The time in which a trial's threads waited for a core says nothing against it.
  std::multimap<double, Result*> by_promise;
  for (std::size_t place = 0; place < results.size(); ++place) {
    Result& result = results[place];
    if (result.measurement && !contains(close, place))
      by_promise.emplace(cost_of(result) * (1 - result.measurement->contention.value_or(0)),
                         &result);
  }
  session.stage = "a second look";
  const double deadline = now_seconds() + seconds;
  const double best = best_cost(results);
  for (const auto& [promise, result] : by_promise) {
    if (now_seconds() > deadline) break;
    trials.sample_again(*result, best);
  }
}

Execution confirm(Session& session, const Space& space, Trials& trials,
                  const std::vector<Result>& results, std::size_t place) {
  session.stage = "verifying the winner";
  session.release_workers();
  Execution fresh = trials.ready(space.find(results[place].label).value_or(0), true);
  prepare_thorough_check(session, fresh);
  const std::string agrees_with = trials.verify(fresh, results, true);
  if (fresh.alive() && agrees_with != results[place].agrees_with)
    fresh.fail(Status::wrong, "its outputs differ from run to run; `cldyno check` finds races");
  if (!fresh.alive()) {
    fresh.fail(fresh.status(), "in a new worker, " + fresh.message());
    return fresh;
  }
  // A race can make a kernel faster and still be right in most runs, so a search would favour it.
  session.note(check_thoroughly(session, fresh, "the winner"));
  return fresh;
}

void select_winner(Session& session, SizeSearch& size, const std::vector<std::string>& invited,
                   const std::vector<Execution>& rivals) {
  Search& search = size.search;
  while (!search.is_decided()) {
    const auto groups = groups_of(size.results);
    if (groups.size() > 1) search.groups = groups;
    if (groups.size() != 1) return;
    FinalRound(session, size, rivals).run(invited, search);
  }
  // A finalist may have given other outputs the second time.
  if (const auto groups = groups_of(size.results); groups.size() > 1) {
    search.groups = groups;
    search.winner = search.unbeaten = std::nullopt;
  }
}

}  // namespace cldyno
