// Checking a driver's event times against the host's clock. Some drivers report constants, or ticks
// in place of nanoseconds.
#pragma once

#include <cstdint>
#include <optional>

namespace cldyno {

// A TimedBatch is a run of launches, as both clocks saw it.
struct TimedBatch {
  // The host's seconds before it enqueued the first launch, and after the last one had finished.
  double before = 0, after = 0;
  // The driver's nanoseconds at the first launch's start, and at the last one's end.
  std::uint64_t start = 0, end = 0;
};

// Every test is of something that cannot happen, so a busy host raises no false alarm.
class EventClock {
 public:
  void check(const TimedBatch& batch);
  // A clock that runs slow shows only over some milliseconds. So no batch after the first should
  // start before this time, on the host's clock.
  [[nodiscard]] double earliest_batch_seconds() const;
  // Once a batch has been impossible, the clock is never trusted again.
  [[nodiscard]] bool trusted() const { return trusted_; }

 private:
  bool trusted_ = true;
  std::optional<TimedBatch> first_, last_;
};

}  // namespace cldyno
