#include "recorder/sampling.hpp"
#include "recorder/log_format.hpp"

#include <algorithm>
#include <utility>

namespace cldyno::recorder {
namespace {

// One event in this time costs 1%.
constexpr double event_interval_seconds = 800e-6;
constexpr double most_odds = 127;
// A delay or a tail under this cannot be told from a driver's jitter.
constexpr double jitter_seconds = 40e-6;

}  // namespace

double LaunchTimes::count_launch(double all_seconds) {
  constexpr double first_launches = 16;
  constexpr double fewest_times = 8;
  constexpr double long_seconds = 100e-6;
  if (++launches_ <= first_launches || timed_ < fewest_times) return 0;
  const double mean = sum_ / timed_;
  if (std::max(mean, typical_) >= long_seconds) return 0;
  // A kernel with a small share of the time needs no precise total.
  const double total = std::max(mean * launches_, 0.05 * all_seconds);
  if (tails_ >= 0.05 * total) return 0;
  // With these odds for each launch, the total's standard error comes to 2.5%. A kernel that has
  // seemed constant so far may yet vary.
  const double variance = std::max(squares_ / timed_ - mean * mean, 0.01 * mean * mean);
  return 0.035 * 0.035 * total * total / (launches_ * variance);
}

double LaunchTimes::take(double seconds) {
  const bool is_long = timed_ != 0 && seconds > std::max(4 * typical_, typical_ + jitter_seconds);
  const double rest = is_long ? typical_ : seconds;
  typical_ += (rest - typical_) / std::min(++timed_, 16.0);
  sum_ += rest;
  squares_ += rest * rest;
  tails_ += seconds - rest;
  return seconds - rest;
}

void Pace::count(double now) {
  constexpr double memory = 64;  // in commands
  const double pause =
      std::clamp(now - std::exchange(last_, now), 0.0, memory * event_interval_seconds);
  pitch_ += (pause - pitch_) / memory;
}

QueueSampler::Choice QueueSampler::choose(LaunchTimes& times, double pitch) {
  all_seconds_ += times.typical_seconds() + std::max(gap_, 0.0);
  const double precise = times.count_launch(all_seconds_);
  // Where events are cheap beside the application's own work, none is saved.
  const double cheap = event_interval_seconds / std::max(pitch, times.typical_seconds()) - 1;
  const double odds = std::min({precise, cheap, most_odds});
  if (unexplained_ > unexplained_share * all_seconds_ || !(odds >= 0.5)) return {};
  return {static_cast<double>(random_()) * (1 + odds) < std::minstd_rand::max(), odds};
}

double QueueSampler::take(LaunchTimes& times, double seconds) {
  const double tail = times.take(seconds);
  if (times.last_skipped >= unexplained_since_)
    unexplained_ = std::max(0.0, unexplained_ - explained_per_tail * tail);
  return tail;
}

void QueueSampler::skip(LaunchTimes& times, std::uint32_t kernel, double enqueued) {
  times.last_skipped = enqueued;
  const double step = std::max(0.0, times.typical_seconds() + gap_);
  if (open_.commands++ == 0) {
    open_.first_enqueued = enqueued;
    open_.only_kernel = kernel;
  }
  if (kernel != open_.only_kernel) open_.only_kernel = 0;
  open_.launches += kernel != 0 ? 1 : 0;
  (kernel != 0 ? open_.launch_seconds : open_.copy_seconds) += times.typical_seconds();
  open_.with_gaps += step;
  open_.earliest_end = std::max(open_.earliest_end, enqueued) + step;
}

Stretch QueueSampler::close() {
  marks_.clear();
  return std::exchange(open_, {});
}

void QueueSampler::mark(const void* event) {
  constexpr std::size_t most = 4096;
  if (open_.commands != 0 && marks_.size() < most) marks_.emplace_back(event, open_);
}

// An address can be used again, so the last mark with it counts.
Stretch QueueSampler::close_at(const void* event) {
  const auto found = std::find_if(marks_.rbegin(), marks_.rend(),
                                  [&](const auto& mark) { return mark.first == event; });
  if (found == marks_.rend()) return {};
  const Stretch closed = found->second;
  marks_.erase(marks_.begin(), found.base());
  const auto shorten = [&](Stretch& rest) {
    rest.commands -= closed.commands;
    rest.launches -= closed.launches;
    rest.launch_seconds -= closed.launch_seconds;
    rest.copy_seconds -= closed.copy_seconds;
    rest.with_gaps -= closed.with_gaps;
  };
  shorten(open_);
  for (auto& [other, then] : marks_) shorten(then);
  return closed;
}

QueueSampler::Placed QueueSampler::place(const Stretch& stretch, double next_enqueued,
                                         double next_start) {
  const double start = std::min(std::max(last_end_, stretch.first_enqueued), next_start);
  const double expected = std::max(last_end_ + stretch.with_gaps, stretch.earliest_end);
  const double late = stretch.is_held ? 0 : next_start - std::max(expected, next_enqueued);
  // Small steps make the gap follow the median, which long launches do not move.
  const bool had_work = expected >= next_enqueued;
  if (had_work) gap_ += std::clamp(late / stretch.commands, -1e-6, 1e-6) / 8;
  // A driver may hold commands back until the next wait.
  if (late < jitter_seconds + (had_work ? 0.1 : 1.1) * stretch.with_gaps)
    return {start, std::clamp(expected, start, next_start), 0, 0};
  const std::uint32_t delayer = shares_device ? 0 : stretch.only_kernel;
  // Only a kernel of the longest delays can explain them.
  if (delayer == 0 && late > unexplained_) unexplained_since_ = stretch.first_enqueued;
  if (delayer == 0) unexplained_ += late;
  return {start, next_start, late, delayer};
}

}  // namespace cldyno::recorder
