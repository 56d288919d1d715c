// Deciding when a worker has missed its deadline.
#pragma once

#include <sys/types.h>

#include "support/process.hpp"

namespace cldyno {

// Time does not count while the worker or this process is stopped, or while the worker cannot print
// because nobody reads its output, as under a pager.
class Watchdog {
 public:
  explicit Watchdog(pid_t worker) : worker_(worker) {}

  // Call this several times per second, with the worker's current deadline, or 0 if it has none.
  bool expired(double deadline_seconds);

 private:
  pid_t worker_;
  double deadline_seconds_ = 0, excused_seconds_ = 0, last_seconds_ = now_seconds();
};

}  // namespace cldyno
