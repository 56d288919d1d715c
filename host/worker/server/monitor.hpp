// A worker's account of its own time, and its signs of life.
#pragma once

#include <string>
#include <vector>

#include "model/executor.hpp"
#include "model/outcome.hpp"
#include "worker/heartbeat.hpp"

namespace cldyno {

class Monitor {
 public:
  explicit Monitor(Heartbeat& heartbeat) : heartbeat_(heartbeat) {}

  // Counts the time of `work` to a phase, less that of the phases inside it.
  template <class Work>
  auto phase(const std::string& name, const Work& work) {
    const Scope scope(*this, name, false);
    return work();
  }
  // Counts all of it to the phase.
  template <class Work>
  auto whole_phase(const std::string& name, const Work& work) {
    const Scope scope(*this, name, true);
    return work();
  }
  // The parent ends the worker if `work` goes for `seconds` without calling progress().
  template <class Work>
  auto within(double seconds, const Work& work) {
    const Limit limit(*this, seconds);
    return work();
  }

  // The function that reports progress towards `total` steps.
  Executor::StepDone progress(std::int64_t total);
  // For a part of a phase that only events can tell apart.
  void reassign(const std::string& from, const std::string& to, double seconds);
  // The phases since the last call.
  std::vector<Phase> take();
  std::vector<Span> take_spans();

 private:
  struct Scope {
    Scope(Monitor& owner, const std::string& name, bool whole);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();
    Monitor& monitor;
    std::string outer;
    bool outer_whole;
  };
  struct Limit {
    Limit(Monitor& owner, double seconds) : monitor(owner) { monitor.set_limit(seconds); }
    Limit(const Limit&) = delete;
    Limit& operator=(const Limit&) = delete;
    ~Limit() { monitor.set_limit(0); }
    Monitor& monitor;
  };

  void enter(const std::string& name);
  void set_limit(double seconds);

  Heartbeat& heartbeat_;
  std::vector<Phase> phases_;
  std::vector<Span> spans_;
  std::string current_;
  bool whole_ = false;
  double since_seconds_ = 0, limit_seconds_ = 0;
};

}  // namespace cldyno
