// A worker's phase, progress and deadline.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <string>

namespace cldyno {

// The Heartbeat is in memory that the worker shares with its parent, which polls it. A message
// would cost a system call and wake the parent, in the middle of what is being timed.
struct Heartbeat {
  std::atomic<double> deadline_seconds;  // 0 if there is none
  std::atomic<bool> transferring;        // the deadline is for an allocation or a transfer
  std::atomic<std::int64_t> done, total;
  std::array<std::atomic<char>, 32> phase;

  [[nodiscard]] std::string phase_name() const {
    std::string name(phase.begin(), phase.end());
    name.resize(std::min(name.size(), name.find('\0')));
    return name;
  }
};

}  // namespace cldyno
