#include "engine/ranking.hpp"

#include <algorithm>

#include "engine/ratio.hpp"
#include "engine/statistics.hpp"

namespace cldyno {
namespace {

// Costs are in seconds per item where items are declared, so that sizes compare, and else per step.
struct Contender {
  std::size_t index;
  Measurement* measured;
  double cost;
  Rounds rounds;
};

Contender contender(const Execution& execution, std::size_t index, Measurement& measured) {
  const auto member = execution.plan().placement.end_to_end ? &Timing::end_to_end : &Timing::kernel;
  const double work = static_cast<double>(execution.samples.steps) *
                      execution.prepared().problem.work.items.value_or(1);
  // A timer can be too coarse to see a launch at all.
  const auto cost = [&](double seconds) { return std::max(seconds, 1e-9) / work; };
  Contender result{index, &measured, cost(measured.seconds.*member), {}};
  for (const auto& [round, samples] : execution.samples.rounds) {
    std::vector<double> seconds(samples.size());
    std::ranges::transform(samples, seconds.begin(), member);
    result.rounds[round] = cost(median(seconds));
  }
  return result;
}

Ratio ratio_of(const Contender& base, const Contender& one) {
  return compare_rounds(base.rounds, one.rounds, base.cost / one.cost);
}

void set_speedup(const Ratio& ratio, Measurement& measured) {
  measured.speedup = ratio.value;
  measured.speedup_low = ratio.low;
  measured.speedup_high = ratio.high;
  if (ratio.low) measured.verdict = ratio.value > 1 ? "faster" : "slower";
  if (ratio.tie) measured.verdict = "tie";
}

}  // namespace

void rank_results(const std::vector<Execution>& executions, Report& report) {
  std::vector<Contender> field;
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    if (auto& measured = report.results[i].measurement)
      field.push_back(contender(executions[i], i, *measured));
  }
  for (const Contender& one : field) {
    Measurement& measured = *one.measured;
    measured.rank = 1;
    measured.speedup = 1;
    for (const Contender& other : field) {
      if (&other == &one) continue;
      const Ratio ratio = ratio_of(other, one);
      if (ratio.tie) measured.ties.push_back(other.index);
      if (!ratio.tie && ratio.value < 1) ++measured.rank;
      if (&other == field.data()) set_speedup(ratio, measured);
    }
  }
}

}  // namespace cldyno
