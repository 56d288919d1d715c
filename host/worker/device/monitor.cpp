#include "worker/device/monitor.hpp"

#include <algorithm>
#include <exception>

#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {

Monitor::Scope::Scope(Monitor& owner, WorkerPhase name, bool whole)
    : monitor(owner), outer(owner.current_), outer_whole(owner.whole_) {
  if (outer_whole) return;
  monitor.failed_phase = WorkerPhase::none;
  monitor.enter(name);
  monitor.whole_ = whole;
}

Monitor::Scope::~Scope() {
  if (std::uncaught_exceptions() > 0 && monitor.failed_phase == WorkerPhase::none)
    monitor.failed_phase = monitor.current_;
  monitor.whole_ = outer_whole;
  if (!outer_whole) monitor.enter(outer);
}

Monitor::Limit::Limit(Monitor& owner, double seconds, bool transfers)
    : monitor(owner),
      outer_seconds(owner.limit_seconds_),
      outer_transfers(owner.heartbeat_.transferring.exchange(transfers)) {
  monitor.set_limit(seconds);
}

Monitor::Limit::~Limit() {
  monitor.set_limit(outer_seconds);
  monitor.heartbeat_.transferring = outer_transfers;
}

void Monitor::enter(WorkerPhase name) {
  const double now = now_seconds();
  if (current_ != WorkerPhase::none) {
    add_phase(phases_, {name_of(current_), now - since_seconds_});
    spans_.push_back({host_track, name_of(current_), since_seconds_, now});
  }
  since_seconds_ = now;
  current_ = name;
  heartbeat_.total = 0;
  heartbeat_.phase = name;
}

void Monitor::set_limit(double seconds) {
  limit_seconds_ = seconds;
  heartbeat_.deadline_seconds = seconds > 0 ? now_seconds() + seconds : 0;
}

Executor::StepDone Monitor::progress(std::int64_t total) {
  heartbeat_.done = 0;
  heartbeat_.total = total;
  return [this](std::int64_t done) {
    heartbeat_.done = done;
    set_limit(limit_seconds_);
  };
}

void Monitor::reassign(WorkerPhase from, WorkerPhase to, double seconds) {
  Phase* source = find_named(phases_, name_of(from));
  if (source == nullptr || whole_ || seconds <= 0) return;
  const double moved = std::min(seconds, source->seconds);
  source->seconds -= moved;
  add_phase(phases_, {name_of(to), moved});
}

std::vector<Phase> Monitor::take() { return std::exchange(phases_, {}); }

std::vector<Span> Monitor::take_spans() { return std::exchange(spans_, {}); }

}  // namespace cldyno
