#include "engine/measure/schedule.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "planner/launch/footprint.hpp"

namespace cldyno {
namespace {

// This has the largest footprint that each of a group's workers will have.
using WorkerPeaks = std::map<Placement, Footprint>;

// Adds the execution's footprint, unless the workers would then not fit in memory together.
bool join_if_room(const Execution& execution, double host_bytes, WorkerPeaks& group) {
  const Device& device = execution.device();
  const Footprint needed = footprint(device, execution.plan());
  WorkerPeaks workers = group;
  Footprint& own = workers[execution.plan().placement];
  own = {std::max(own.device_bytes, needed.device_bytes),
         std::max(own.host_bytes, needed.host_bytes)};
  Footprint total;
  for (const auto& [placement, peak] : workers) {
    total.host_bytes += peak.host_bytes;
    if (placement.device == device.index) total.device_bytes += peak.device_bytes;
  }
  const bool fits =
      workers.size() == 1 || (total.host_bytes <= host_bytes &&
                              total.device_bytes <= static_cast<double>(device.memory_bytes));
  if (fits) group = workers;
  return fits;
}

constexpr double run_budget_seconds = 12;
constexpr double compare_budget_seconds = 2;
constexpr std::int64_t rounds_of_run = 10;
constexpr std::int64_t rounds_of_compare = 20;
constexpr std::int64_t fewest_compared_turns = 3;
// Samples far shorter than this are repeated within a turn.
constexpr double short_turn_seconds = 0.02;
// A large sweep repeats less, since every sample is kept and written.
constexpr std::int64_t most_samples = 500000;

std::int64_t how_many_fit(double whole, double each, std::int64_t least, std::int64_t most) {
  const double count = whole / std::max(each, 1e-9);
  return count >= static_cast<double>(most) ? most
                                            : std::max(least, static_cast<std::int64_t>(count));
}

// The outputs must be finite, unless the reference itself has given NaN or infinity.
bool expects_finite(const Execution& execution) {
  return !execution.plan().reference.empty() &&
         std::ranges::all_of(execution.verified.error_summaries, [](const ErrorSummary& errors) {
           return errors.not_finite == 0 || errors.kind == VerificationRun::Kind::set;
         });
}

}  // namespace

double usual_seconds(const Sampling& sampling, const Execution& execution) {
  const double each =
      execution.verified.first.step_seconds * static_cast<double>(execution.plan().steps);
  if (sampling.style == Sampling::Style::interleaved)
    return std::min(compare_budget_seconds, rounds_of_compare * each);
  return std::clamp(rounds_of_run * each, each, std::max(each, run_budget_seconds));
}

Schedule::Schedule(const Sampling& sampling, const Group& group, bool share_buffers)
    : group_(group), warmed_seconds_(share_buffers ? short_turn_seconds / 10 : short_turn_seconds) {
  const bool whole_run = sampling.style == Sampling::Style::whole_run;
  std::int64_t rounds = whole_run ? rounds_of_run : rounds_of_compare;
  if (sampling.samples > 0) rounds = sampling.samples;
  if (sampling.samples == 0) repeat_seconds_ = short_turn_seconds;
  if (sampling.budget_seconds > 0)
    repeat_seconds_ =
        std::min(repeat_seconds_, sampling.budget_seconds / static_cast<double>(rounds));
  const std::int64_t fewest = whole_run ? 1 : fewest_compared_turns;
  for (const Execution* execution : group) {
    Allotment& allotted = allotments_[execution];
    if (!execution->alive()) continue;
    const Plan& plan = execution->plan();
    const double step_seconds = execution->verified.first.step_seconds;
    const bool is_run = whole_run && !execution->is_limit;
    const double usual_budget = is_run ? run_budget_seconds : compare_budget_seconds;
    const double budget = sampling.budget_seconds > 0 ? sampling.budget_seconds : usual_budget;
    // Only a first step meets cold caches.
    const std::int64_t most = execution->configuration().cold_caches ? 1 : plan.steps;
    allotted.steps =
        is_run || sampling.times_transfers || !plan.saves.empty()
            ? plan.steps
            : how_many_fit(budget / static_cast<double>(rounds), step_seconds, 1, most);
    allotted.turns = how_many_fit(budget, step_seconds * static_cast<double>(allotted.steps),
                                  sampling.samples > 0 ? rounds : fewest, rounds);
    rounds_ = std::max(rounds_, allotted.turns);
  }
}

Group Schedule::order(std::int64_t round) const {
  Group order;
  for (Execution* execution : group_) {
    // A slow configuration's few turns are spread over the rounds, and end with the last.
    const std::int64_t turns = allotments_.at(execution).turns;
    if ((round + 1) * turns / rounds_ > round * turns / rounds_) order.push_back(execution);
  }
  // The shuffle keeps one configuration from always following the same other one.
  std::ranges::shuffle(order, std::mt19937_64(static_cast<std::uint64_t>(round)));
  return order;
}

SampleJob Schedule::job(const Execution& execution, std::int64_t round) const {
  SampleJob job{{}, allotments_.at(&execution).steps};
  const double seconds = execution.verified.first.step_seconds * static_cast<double>(job.steps);
  // A short sample would feel the caches, the idle threads and the new buffers that the last turn
  // left.
  job.warm_up = seconds < warmed_seconds_;
  job.repeat_seconds = seconds < repeat_seconds_ / 2 ? repeat_seconds_ : 0;
  job.max_repeats =
      std::clamp<std::int64_t>(most_samples / (std::ssize(group_) * rounds_), 1, job.max_repeats);
  job.read_back = reads_back && round + 1 == rounds_;
  job.finite = expects_finite(execution);
  job.step_seconds = execution.verified.first.step_seconds;
  job.card = execution.device().uuid;
  return job;
}

std::vector<Group> group_by_memory(std::vector<Execution>& executions, double host_bytes) {
  std::vector<Group> groups;
  std::vector<WorkerPeaks> peaks;
  for (Execution& execution : executions) {
    if (!execution.alive()) continue;
    // A new group has only one worker, and so always has room.
    for (std::size_t i = 0;; ++i) {
      groups.resize(std::max(groups.size(), i + 1));
      peaks.resize(groups.size());
      if (!join_if_room(execution, host_bytes, peaks[i])) continue;
      groups[i].push_back(&execution);
      break;
    }
  }
  return groups;
}

}  // namespace cldyno
