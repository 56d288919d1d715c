#include "study/schedule.hpp"

#include <algorithm>
#include <random>

namespace cldyno {
namespace {

constexpr double run_budget_seconds = 6;
constexpr double compare_budget_seconds = 2;
constexpr std::int64_t run_rounds = 10;
constexpr std::int64_t compare_rounds = 20;
constexpr std::int64_t fewest_compared_turns = 3;
// Samples far shorter than this are repeated within a turn.
constexpr double short_turn_seconds = 0.02;

std::int64_t how_many_fit(double whole, double each, std::int64_t least, std::int64_t most) {
  const double count = whole / std::max(each, 1e-9);
  return count >= static_cast<double>(most) ? most
                                            : std::max(least, static_cast<std::int64_t>(count));
}

}  // namespace

Schedule::Schedule(const Request& request, std::vector<Row>& rows) : rows_(rows) {
  double budget = request.single ? run_budget_seconds : compare_budget_seconds;
  if (request.budget_seconds > 0) budget = request.budget_seconds;
  std::int64_t rounds = request.single ? run_rounds : compare_rounds;
  if (request.samples > 0) rounds = request.samples;
  if (request.samples == 0) repeat_seconds_ = short_turn_seconds;
  for (Row& row : rows) {
    if (!row.alive()) continue;
    const Plan& plan = row.draft.plan;
    const bool all_steps = (request.single && !row.is_limit) || !plan.saves.empty();
    row.steps = all_steps ? plan.steps
                          : how_many_fit(budget / static_cast<double>(rounds), row.step_seconds, 1,
                                         plan.steps);
    const std::int64_t fewest = request.single ? 1 : fewest_compared_turns;
    row.turns = how_many_fit(budget, row.step_seconds * static_cast<double>(row.steps),
                             request.samples > 0 ? rounds : fewest, rounds);
    rounds_ = std::max(rounds_, row.turns);
  }
}

std::vector<std::size_t> Schedule::order(std::int64_t round) const {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    // A slow row's few turns are spread over the rounds, and end with the last.
    const std::int64_t turns = rows_[i].turns;
    if ((round + 1) * turns / rounds_ > round * turns / rounds_) order.push_back(i);
  }
  // No row always follows the same other one.
  std::ranges::shuffle(order, std::mt19937_64(static_cast<std::uint64_t>(round)));
  return order;
}

Job Schedule::job(const Row& row, std::int64_t round) const {
  const bool is_short = row.step_seconds * static_cast<double>(row.steps) < repeat_seconds_ / 2;
  return {Job::Kind::sample, {}, row.steps, is_short ? repeat_seconds_ : 0, round + 1 == rounds_};
}

}  // namespace cldyno
