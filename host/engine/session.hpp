// The state of one command: its runner, its account of the time, and its notices.
#pragma once

#include <set>

#include "engine/execution.hpp"
#include "model/runner.hpp"
#include "support/process.hpp"
#include "verify/inputs/planned_runs.hpp"

namespace cldyno {

// The front end watches a command through these.
struct Observer {
  // `task` names the configuration that is at work, and the stage that it is in.
  std::function<void(const std::string& task, const Progress&)> on_progress = [](auto&, auto&) {};
  std::function<void(const std::string&)> on_notice = [](auto&) {};
  // This gets the results so far, after each round of a comparison. It may be empty.
  std::function<void(const Report&)> on_round{};
};

class Session;

struct SessionOptions {
  bool build_cache = true;
  bool full_timeline = false;    // keep a span for each command, for a trace
  bool zoomed_timeline = false;  // keep enough spans for a page that can be zoomed
  // This returns the user's command with these bindings in place of their own. It may be empty.
  std::function<std::string(const Bindings&)> command_with{};
  bool check = true;  // unless --no-check is given
  // If the execution is of a capture, this returns a ready one of the application's own kernel. It
  // may be empty.
  std::function<std::optional<Execution>(Session&, const Execution&)> application_kernel{};
};

class Session {
 public:
  explicit Session(Runner& jobs, Observer watcher = {}, SessionOptions chosen = {});

  // Counts the time of `work` to the phase `name`, and returns what it returns.
  template <class Work>
  auto timed(const std::string& name, const Work& work) {
    const PhaseTimer timer{*this, name, now_seconds()};
    return work();
  }

  // Shows each notice that has not been shown yet.
  void note(const Notices& notices);

  // Runs a job on behalf of an execution. Its time goes to its own phases, or all to `phase`.
  template <class Task>
  auto attempt(const Execution& execution, Task task, const std::string& phase = "",
               const WorkerSetup& worker = {}) {
    return OutcomeOf<typename Task::Result>(run_job(execution, {std::move(task), worker}, phase));
  }
  // Takes samples of the execution's own plan. If the job fails, so does the execution.
  SampleResult sample(Execution& execution, SampleJob job, const std::string& phase = "");
  // Ends all workers, which frees their memory.
  void release_workers();

  // Returns the host's free memory. It is measured only once, before any worker holds buffers,
  // since those are reused and would count twice.
  double host_memory_bytes();

  [[nodiscard]] std::size_t most_spans() const {
    if (options.full_timeline) return 200000;
    return options.zoomed_timeline ? 20000 : 1000;
  }
  // Returns a report with the phases, the timeline and the notices so far, but no results.
  [[nodiscard]] Report report() const;

  Runner& runner;
  const Observer observer;
  const SessionOptions options;
  std::string stage;  // for the progress line
  // What clang has shown about programs, by kernel function. It is absent where clang failed.
  std::map<Program, std::optional<DataFlows>> data_flows;
  // By device and query, what dialect.cpp has learnt of the device's compiler.
  std::map<std::pair<std::int64_t, Program>, std::vector<std::string>> dialects;
  KnownOutputs function_outputs;

 private:
  struct PhaseTimer {
    ~PhaseTimer();

    Session& session;
    std::string name;
    double start;
  };

  Outcome run_job(const Execution& execution, Job job, const std::string& phase);
  void count_time(const Phase& phase);
  void add_span(Span span);

  std::vector<Phase> phases_;
  std::map<std::pair<std::string, std::optional<std::size_t>>, std::size_t> phase_places_;
  std::vector<Span> timeline_;
  std::int64_t spans_left_out_ = 0;
  std::vector<std::string> unsaved_;
  Notices notices_;
  std::set<std::string> shown_;  // the same notices, for look-up
  std::optional<double> host_memory_bytes_;
};

}  // namespace cldyno
