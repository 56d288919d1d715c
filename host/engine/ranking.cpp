#include "engine/ranking.hpp"

#include <algorithm>

#include "engine/ratio.hpp"
#include "engine/statistics.hpp"

namespace cldyno {
namespace {

// Costs are in seconds an item where items are declared, so that sizes compare; else a step.
struct Contender {
  std::size_t index;
  Measurement* measured;
  double cost;
  Rounds rounds;
};

Contender contender(const Row& row, std::size_t index, Measurement& measured) {
  const auto member = row.draft.plan.placement.end_to_end ? &Timing::end_to_end : &Timing::kernel;
  const double work = static_cast<double>(row.steps) * row.draft.work.items.value_or(1);
  // A timer can be too coarse to see a launch at all.
  const auto cost = [&](double seconds) { return std::max(seconds, 1e-9) / work; };
  Contender result{index, &measured, cost(measured.seconds.*member), {}};
  for (const auto& [round, samples] : row.rounds) {
    std::vector<double> seconds(samples.size());
    std::ranges::transform(samples, seconds.begin(), member);
    result.rounds[round] = cost(median(seconds));
  }
  return result;
}

Ratio ratio_of(const Contender& base, const Contender& row) {
  return compare_rounds(base.rounds, row.rounds, base.cost / row.cost);
}

void set_speedup(const Ratio& ratio, Measurement& measured) {
  measured.speedup = ratio.value;
  measured.speedup_low = ratio.low;
  measured.speedup_high = ratio.high;
  if (ratio.low) measured.verdict = ratio.value > 1 ? "faster" : "slower";
  if (ratio.tie) measured.verdict = "tie";
}

}  // namespace

void rank_results(const std::vector<Row>& rows, Report& report) {
  std::vector<Contender> field;
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    if (auto& measured = report.results[i].measurement)
      field.push_back(contender(rows[i], i, *measured));
  }
  for (const Contender& row : field) {
    Measurement& measured = *row.measured;
    measured.rank = 1;
    measured.speedup = 1;
    for (const Contender& other : field) {
      if (&other == &row) continue;
      const Ratio ratio = ratio_of(other, row);
      if (ratio.tie) measured.ties.push_back(other.index);
      if (!ratio.tie && ratio.value < 1) ++measured.rank;
      if (&other == field.data()) set_speedup(ratio, measured);
    }
  }
}

}  // namespace cldyno
