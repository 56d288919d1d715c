#include "engine/schedule.hpp"

#include <algorithm>
#include <random>

namespace cldyno {
namespace {

constexpr double run_budget_seconds = 12;
constexpr double compare_budget_seconds = 2;
constexpr std::int64_t rounds_of_run = 10;
constexpr std::int64_t rounds_of_compare = 20;
constexpr std::int64_t fewest_compared_turns = 3;
// Samples far shorter than this are repeated within a turn.
constexpr double short_turn_seconds = 0.02;

std::int64_t how_many_fit(double whole, double each, std::int64_t least, std::int64_t most) {
  const double count = whole / std::max(each, 1e-9);
  return count >= static_cast<double>(most) ? most
                                            : std::max(least, static_cast<std::int64_t>(count));
}

// Unless the reference itself has given NaN or infinity.
bool expects_finite(const Row& row) {
  const auto& verdicts = row.draft.result.verdicts;
  return !row.draft.plan.reference.empty() &&
         std::ranges::count(verdicts, 0, &Verdict::not_finite) == std::ssize(verdicts);
}

}  // namespace

Schedule::Schedule(const Request& request, const Group& rows, bool share_buffers)
    : rows_(rows), warmed_seconds_(share_buffers ? short_turn_seconds / 10 : short_turn_seconds) {
  std::int64_t rounds = request.single ? rounds_of_run : rounds_of_compare;
  if (request.samples > 0) rounds = request.samples;
  if (request.samples == 0) repeat_seconds_ = short_turn_seconds;
  if (request.budget_seconds > 0)
    repeat_seconds_ =
        std::min(repeat_seconds_, request.budget_seconds / static_cast<double>(rounds));
  for (Row* member : rows) {
    Row& row = *member;
    if (!row.alive()) continue;
    const Plan& plan = row.draft.plan;
    const bool is_run = request.single && !row.is_limit;
    const double usual_budget = is_run ? run_budget_seconds : compare_budget_seconds;
    const double budget = request.budget_seconds > 0 ? request.budget_seconds : usual_budget;
    // Transfers don't shrink with the steps, and only a first step meets cold caches.
    const bool all_steps =
        is_run || !plan.saves.empty() || !request.buffers.empty() || !request.queue.empty();
    const std::int64_t most = request.cold_caches ? 1 : plan.steps;
    row.steps = all_steps
                    ? plan.steps
                    : how_many_fit(budget / static_cast<double>(rounds), row.step_seconds, 1, most);
    const std::int64_t fewest = request.single ? 1 : fewest_compared_turns;
    row.turns = how_many_fit(budget, row.step_seconds * static_cast<double>(row.steps),
                             request.samples > 0 ? rounds : fewest, rounds);
    rounds_ = std::max(rounds_, row.turns);
  }
}

Group Schedule::order(std::int64_t round) const {
  Group order;
  for (Row* row : rows_) {
    // A slow row's few turns are spread over the rounds, and end with the last.
    if ((round + 1) * row->turns / rounds_ > round * row->turns / rounds_) order.push_back(row);
  }
  // No row always follows the same other one.
  std::ranges::shuffle(order, std::mt19937_64(static_cast<std::uint64_t>(round)));
  return order;
}

Job Schedule::job(const Row& row, std::int64_t round) const {
  const double seconds = row.step_seconds * static_cast<double>(row.steps);
  // A short sample would feel the caches, the idle threads and the new buffers that the last turn
  // left.
  return {Job::Kind::sample,
          {},
          row.steps,
          seconds < warmed_seconds_,
          seconds < repeat_seconds_ / 2 ? repeat_seconds_ : 0,
          round + 1 == rounds_,
          expects_finite(row)};
}

}  // namespace cldyno
