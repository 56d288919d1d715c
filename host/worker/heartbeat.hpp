// A worker's phase, progress and deadline.
#pragma once

#include <atomic>
#include <cstdint>

#include "model/outcome.hpp"

namespace cldyno {

// The Heartbeat is in memory that the worker shares with its parent, which polls it. A message
// would cost a system call and wake the parent, in the middle of what is being timed.
struct Heartbeat {
  std::atomic<double> deadline_seconds;  // 0 if there is none
  std::atomic<bool> transferring;        // the deadline is for an allocation or a transfer
  std::atomic<std::int64_t> done, total;
  std::atomic<WorkerPhase> phase;

  // A wild kernel on a CPU device can write anything here.
  [[nodiscard]] WorkerPhase known_phase() const {
    const WorkerPhase read = phase;
    return static_cast<std::size_t>(read) < enum_names(read).size() ? read : WorkerPhase::none;
  }
};

}  // namespace cldyno
