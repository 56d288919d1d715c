#include "worker/client/watchdog.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <utility>

namespace cldyno {
namespace {

// A longer gap between two calls means that this process did not run.
constexpr double longest_gap_seconds = 0.5;

bool is_stopped(pid_t child) {
  siginfo_t state{};
  ::waitid(P_PID, static_cast<id_t>(child), &state, WSTOPPED | WNOHANG | WNOWAIT);
  return state.si_pid == child;
}

// The worker prints to this process's standard error.
bool output_is_blocked() {
  pollfd output{STDERR_FILENO, POLLOUT, 0};
  return ::poll(&output, 1, 0) == 0;
}

}  // namespace

bool Watchdog::expired(double deadline_seconds) {
  const double now = now_seconds();
  const double gap = now - std::exchange(last_seconds_, now);
  if (std::exchange(deadline_seconds_, deadline_seconds) != deadline_seconds) excused_seconds_ = 0;
  if (gap > longest_gap_seconds || is_stopped(worker_) || output_is_blocked()) {
    excused_seconds_ += gap;
    return false;
  }
  return deadline_seconds != 0 && now > deadline_seconds + excused_seconds_;
}

}  // namespace cldyno
