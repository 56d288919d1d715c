#include "recorder/sampling.hpp"

#include <algorithm>
#include <utility>

namespace cldyno::recorder {
namespace {

constexpr double event_seconds = 8e-6;
// One event in this time costs 2%.
constexpr double event_interval_seconds = 50 * event_seconds;
constexpr double most_odds = 127;
// A delay or a tail under this cannot be told from a driver's jitter.
constexpr double jitter_seconds = 40e-6;

}  // namespace

double LaunchTimes::count_launch(double all_seconds) {
  constexpr double first_launches = 32, fewest_times = 16;
  constexpr double long_seconds = 100e-6;
  if (++launches_ <= first_launches || timed_ < fewest_times) return 0;
  const double mean = sum_ / timed_;
  if (std::max(mean, typical_) >= long_seconds) return 0;
  // A kernel with a small share of the time needs no precise total.
  const double total = std::max(mean * launches_, 0.05 * all_seconds);
  if (tails_ >= 0.05 * total) return 0;
  // With these odds for each launch, the total's standard error comes to 2.5%. A kernel that has
  // seemed constant so far may yet vary.
  const double variance = std::max(squares_ / timed_ - mean * mean, 0.04 * mean * mean);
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

QueueSampler::Choice QueueSampler::choose(LaunchTimes& times, double now) {
  constexpr double memory = 64;  // in launches
  const double pause =
      std::clamp(now - std::exchange(last_launch_, now), 0.0, memory * event_interval_seconds);
  pitch_ += (pause - pitch_) / memory;
  all_seconds_ += times.typical_seconds();
  const double precise = times.count_launch(all_seconds_);
  // Where events are cheap beside the application's own work, none is saved.
  const double cheap = event_interval_seconds / std::max(pitch_, times.typical_seconds()) - 1;
  const double odds = std::min({precise, cheap, most_odds});
  const bool searches = search_launches_ >= 1;
  if (searches) --search_launches_;
  if (searches || !(odds >= 0.5)) return {};
  return {std::uniform_real_distribution(0.0, 1 + odds)(random_) < 1, odds};
}

void QueueSampler::skip(const LaunchTimes& times, double enqueued) {
  const double step = std::max(0.0, times.typical_seconds() + gap_);
  if (open_.launches++ == 0) open_.first_enqueued = enqueued;
  open_.seconds += times.typical_seconds();
  open_.with_gaps += step;
  open_.earliest_end = std::max(open_.earliest_end, enqueued) + step;
}

Stretch QueueSampler::close() { return std::exchange(open_, {}); }

QueueSampler::Placed QueueSampler::place(const Stretch& stretch, double next_enqueued,
                                         double next_start) {
  const double start = std::min(std::max(last_end_, stretch.first_enqueued), next_start);
  const double expected = std::max(last_end_ + stretch.with_gaps, stretch.earliest_end);
  const double late = stretch.is_held ? 0 : next_start - std::max(expected, next_enqueued);
  // Small steps make the gap follow the median, which long launches do not move.
  if (expected >= next_enqueued) gap_ += std::clamp(late / stretch.launches, -1e-6, 1e-6) / 8;
  if (late < jitter_seconds + 0.1 * stretch.with_gaps)
    return {start, std::clamp(expected, start, next_start), 0};
  // The search costs at most four times the delay.
  delays_ += late;
  if (delays_ > 0.03 * all_seconds_) search_launches_ += 4 * late / event_seconds;
  return {start, next_start, late};
}

}  // namespace cldyno::recorder
