#include "model/event_clock.hpp"

namespace cldyno {
namespace {

// No device finishes a launch faster than this.
constexpr double shortest_launch_seconds = 1e-8;
constexpr double margin_seconds = 1e-3;

double elapsed_seconds(std::uint64_t from, std::uint64_t to) {
  return static_cast<double>(static_cast<std::int64_t>(to - from)) * 1e-9;
}

// The margins leave room for clocks that drift, and for drivers that set theirs by the host's.
bool is_between(double seconds, double least, double most) {
  return seconds >= 0.9 * least - margin_seconds && seconds <= 1.1 * most + margin_seconds;
}

}  // namespace

void EventClock::check(const TimedBatch& batch) {
  const double seconds = elapsed_seconds(batch.start, batch.end);
  if (seconds < shortest_launch_seconds || !is_between(seconds, 0, batch.after - batch.before))
    trusted_ = false;
  // Each batch ended while the host waited for it, which bounds the time between two ends.
  for (const auto& earlier : {first_, last_}) {
    if (earlier && !is_between(elapsed_seconds(earlier->end, batch.end),
                               batch.before - earlier->after, batch.after - earlier->before))
      trusted_ = false;
  }
  if (!first_) first_ = batch;
  last_ = batch;
}

double EventClock::earliest_batch_seconds() const {
  return first_ ? first_->after + 3 * margin_seconds : 0;
}

}  // namespace cldyno
