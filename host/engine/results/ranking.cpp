#include "engine/results/ranking.hpp"

#include <algorithm>
#include <span>

#include "support/text.hpp"

namespace cldyno {
namespace {

// Two standalone kernels may take different arguments, so only the names that both have count.
template <class Map>
bool agree_where_shared(const Map& a, const Map& b) {
  return std::ranges::all_of(a, [&](const auto& item) {
    const auto other = b.find(item.first);
    return other == b.end() || other->second == item.second;
  });
}

bool same_problem_and_device(const Description& a, const Description& b) {
  return a.device.index == b.device.index &&
         (!a.device.is_opencl() || a.placement.end_to_end == b.placement.end_to_end) &&
         (a.steps == b.steps || a.steps == 0 || b.steps == 0) &&
         agree_where_shared(a.variables, b.variables) && agree_where_shared(a.inputs, b.inputs);
}

// Comparing every pair takes quadratic time, and so would listing every tie. So in a larger field
// each contender is compared with only this many rivals on either side.
constexpr std::size_t largest_exact_field = 256;
constexpr std::size_t nearest_rivals = 16;

struct Contender {
  std::size_t index;
  Measurement* measured;
  double cost;
  Rounds rounds;
};

double median_cost(const Execution& execution, const std::vector<Timing>& samples) {
  const auto seconds = transformed(
      samples, execution.plan().placement.end_to_end ? &Timing::end_to_end : &Timing::kernel);
  const double work = static_cast<double>(execution.samples.steps) *
                      execution.prepared().problem.work.items.value_or(1);
  // A timer can be too coarse to see a launch at all.
  return std::max(median(seconds), 1e-9) / work;
}

Ratio ratio_of(const Contender& base, const Contender& one) {
  return compare_rounds(base.rounds, one.rounds, base.cost / one.cost);
}

void set_speedup(const Ratio& ratio, Measurement& measured) {
  measured.speedup = ratio.value;
  measured.speedup_low = ratio.low;
  measured.speedup_high = ratio.high;
  if (ratio.low) measured.verdict = ratio.value > 1 ? SpeedVerdict::faster : SpeedVerdict::slower;
  if (ratio.tie) measured.verdict = SpeedVerdict::tie;
}

// Compares one contender with those that are at most `reach` places from it, and with the fastest.
// The field is sorted by cost.
void rank_among(const std::vector<Contender>& field, std::size_t place, std::size_t reach) {
  const Contender& one = field[place];
  Measurement& measured = *one.measured;
  const std::size_t near = place - std::min(place, reach);
  const std::size_t end = place == 0 ? field.size() : std::min(field.size(), place + reach + 1);
  // Of the faster ones that are out of reach, bisection finds those that are clearly so.
  const auto beats = [&](const Contender& other) { return !ratio_of(other, one).tie; };
  const auto far = std::span(field).first(near);
  measured.rank = 1 + (std::ranges::partition_point(far, beats) - far.begin());
  if (near > 0 && !beats(field.front())) measured.ties.push_back(field.front().index);
  for (std::size_t other = near; other < end; ++other) {
    if (other == place) continue;
    const Ratio ratio = ratio_of(field[other], one);
    if (ratio.tie) measured.ties.push_back(field[other].index);
    if (!ratio.tie && ratio.value < 1) ++measured.rank;
  }
  std::ranges::sort(measured.ties);
}

}  // namespace

Rounds costs_by_round(const Execution& execution) {
  Rounds rounds;
  for (const auto& [round, samples] : execution.samples.rounds)
    rounds[round] = median_cost(execution, samples);
  return rounds;
}

double overall_cost(const Execution& execution) {
  std::vector<Timing> all;
  for (const auto& [round, samples] : execution.samples.rounds) append(all, samples);
  return median_cost(execution, all);
}

void rank_results(const std::vector<Execution>& executions, Report& report) {
  std::vector<Contender> field;
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    if (auto& measured = report.results[i].measurement)
      field.push_back({i, &*measured, overall_cost(executions[i]), costs_by_round(executions[i])});
  }
  if (field.empty()) return;
  const Contender first = field.front();
  std::ranges::stable_sort(field, {}, &Contender::cost);
  const std::size_t reach = field.size() <= largest_exact_field ? field.size() : nearest_rivals;
  for (std::size_t place = 0; place < field.size(); ++place) {
    const Contender& one = field[place];
    one.measured->speedup = 1;
    if (one.index != first.index) set_speedup(ratio_of(first, one), *one.measured);
    rank_among(field, place, reach);
  }
}

std::vector<Change> pair_with_baselines(const std::vector<Execution>& executions) {
  std::vector<std::size_t> baselines;
  std::vector<Change> pairs;
  for (std::size_t i = 0; i < executions.size() && !executions[i].is_limit; ++i) {
    const auto baseline = std::ranges::find_if(baselines, [&](std::size_t other) {
      return same_problem_and_device(executions[other].description(), executions[i].description());
    });
    if (baseline == baselines.end()) {
      baselines.push_back(i);
    } else {
      pairs.push_back({*baseline, i});
    }
  }
  if (pairs.empty())
    fail(Exit::usage,
         "--fail-on-slowdown needs two configurations of one problem and device; give the old "
         "kernel first, and the new one with --kernel");
  return pairs;
}

Notices unequal_tuning_notices(const std::vector<Execution>& executions,
                               const std::vector<Change>& pairs) {
  Notices notices;
  for (const Change& pair : pairs) {
    const Description* tuned = &executions[pair.before].description();
    const Description* plain = &executions[pair.after].description();
    if (tuned->tuned.empty() == plain->tuned.empty()) continue;
    if (tuned->tuned.empty()) std::swap(tuned, plain);
    notices.push_back(
        fmt::format("the gate compares {}, which has tuned parameters, with {}, which has none; "
                    "give --no-tuned, or tune both",
                    tuned->name(), plain->name()));
  }
  return notices;
}

std::vector<Change> judge_slowdowns(const std::vector<Execution>& executions,
                                    const std::vector<Change>& pairs, double threshold) {
  std::vector<Change> changes;
  for (const Change& pair : pairs) {
    const Execution& base = executions[pair.before];
    const Execution& other = executions[pair.after];
    if (!base.alive() && other.alive())
      changes.push_back({pair.before, pair.after, {}, {}, {}, SpeedVerdict::inconclusive});
    if (!base.alive() || base.samples.rounds.empty()) continue;
    if (!other.alive())
      changes.push_back({pair.before, pair.after, {}, {}, {}, SpeedVerdict::failed});
    if (!other.alive() || other.samples.rounds.empty()) continue;
    const Ratio ratio = compare_rounds(costs_by_round(base), costs_by_round(other),
                                       overall_cost(base) / overall_cost(other));
    changes.push_back({pair.before, pair.after, ratio.value, ratio.low, ratio.high,
                       ratio.low ? verdict_on(ratio, threshold) : SpeedVerdict::inconclusive});
  }
  return changes;
}

bool any_undecided(const std::vector<Change>& changes, double threshold) {
  const double limit = 1 / (1 + threshold);
  return std::ranges::any_of(changes, [&](const Change& change) {
    return change.speedup && !(change.low > limit) && change.high.value_or(limit) >= limit;
  });
}

}  // namespace cldyno
