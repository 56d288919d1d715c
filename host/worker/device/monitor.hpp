// Timing a worker's phases, and updating its heartbeat.
#pragma once

#include <string>
#include <vector>

#include "model/executor.hpp"
#include "worker/heartbeat.hpp"

namespace cldyno {

class Monitor {
 public:
  explicit Monitor(Heartbeat& heartbeat) : heartbeat_(heartbeat) {}

  // Runs `work`, and adds its time to the named phase, except for the time of nested phases.
  template <class Work>
  auto phase(WorkerPhase name, const Work& work) {
    const Scope scope(*this, name, false);
    return work();
  }
  // Runs `work`, and adds all of its time to the named phase, including that of nested phases.
  template <class Work>
  auto whole_phase(WorkerPhase name, const Work& work) {
    const Scope scope(*this, name, true);
    return work();
  }
  // Runs `work` under a time limit. The parent kills the worker if `seconds` pass without a report
  // of progress. A limit of 0 suspends an outer one.
  template <class Work>
  auto within(double seconds, const Work& work) {
    const Limit limit(*this, seconds, false);
    return work();
  }
  // Runs `work`, which allocates or transfers `bytes`, under a time limit that grows with them.
  template <class Work>
  auto transferring(std::int64_t bytes, const Work& work) {
    constexpr double slowest_bytes_per_second = 2e7;
    const Limit limit(
        *this, 1 + timeout_seconds + static_cast<double>(bytes) / slowest_bytes_per_second, true);
    return work();
  }

  // Returns the callback that reports progress towards `total` steps.
  Executor::StepDone progress(std::int64_t total);
  // Moves time from one phase to another, for a part that only device events can measure.
  void reassign(WorkerPhase from, WorkerPhase to, double seconds);
  // These return the phases and the timeline spans recorded since the last call.
  std::vector<Phase> take();
  std::vector<Span> take_spans();

  WorkerPhase failed_phase = WorkerPhase::none;  // the innermost one that an exception has left
  double timeout_seconds = 60;                   // that of the current job

 private:
  struct Scope {
    Scope(Monitor& owner, WorkerPhase name, bool whole);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();
    Monitor& monitor;
    WorkerPhase outer;
    bool outer_whole;
  };
  struct Limit {
    Limit(Monitor& owner, double seconds, bool transfers);
    Limit(const Limit&) = delete;
    Limit& operator=(const Limit&) = delete;
    ~Limit();
    Monitor& monitor;
    double outer_seconds;
    bool outer_transfers;
  };

  void enter(WorkerPhase name);
  void set_limit(double seconds);

  Heartbeat& heartbeat_;
  std::vector<Phase> phases_;
  std::vector<Span> spans_;
  WorkerPhase current_ = WorkerPhase::none;
  bool whole_ = false;
  double since_seconds_ = 0, limit_seconds_ = 0;
};

}  // namespace cldyno
