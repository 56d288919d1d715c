#include "model/event_clock.hpp"

namespace cldyno {
namespace {

// No device finishes a launch faster than this.
constexpr double shortest_launch_seconds = 1e-8;

double elapsed_seconds(std::uint64_t from, std::uint64_t to) {
  return static_cast<double>(static_cast<std::int64_t>(to - from)) * 1e-9;
}

// The margins leave room for clocks that drift, and for drivers that set theirs by the host's.
bool is_between(double seconds, double least, double most) {
  constexpr double margin_seconds = 1e-3;
  return seconds >= 0.9 * least - margin_seconds && seconds <= 1.1 * most + margin_seconds;
}

}  // namespace

void EventClock::check(const TimedBatch& batch) {
  const double seconds = elapsed_seconds(batch.start, batch.end);
  if (seconds < shortest_launch_seconds || !is_between(seconds, 0, batch.after - batch.before))
    trusted_ = false;
  // Each batch ended while the host waited for it, which bounds the time between two ends.
  if (last_ && !is_between(elapsed_seconds(last_->end, batch.end), batch.before - last_->after,
                           batch.after - last_->before))
    trusted_ = false;
  last_ = batch;
}

}  // namespace cldyno
