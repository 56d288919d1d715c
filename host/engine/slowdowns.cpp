#include "engine/slowdowns.hpp"

#include "engine/ranking.hpp"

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
  return a.device.index == b.device.index && a.placement.end_to_end == b.placement.end_to_end &&
         (a.steps == b.steps || a.steps == 0 || b.steps == 0) &&
         agree_where_shared(a.variables, b.variables) && agree_where_shared(a.inputs, b.inputs);
}

}  // namespace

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
