// What every command that runs rows keeps track of: its phases, its notices and its failures.
#pragma once

#include "engine/expansion.hpp"
#include "model/report.hpp"
#include "support/process.hpp"

namespace cldyno {

struct Observer {
  // `task` says which row is at work, and on what.
  std::function<void(const std::string& task, const Progress&)> on_progress;
  std::function<void(const std::string&)> on_notice;
  // After each round of a comparison, with the results so far. May be empty.
  std::function<void(const Report&)> on_round;
};

class Session {
 public:
  Session(const Request& asked, Runner& worker, const Observer& watcher);

  template <class Work>
  void timed(const std::string& name, const Work& work) {
    const double start = now_seconds();
    work();
    add_phase(phases_, {name, now_seconds() - start});
    add_span({host_track, name, start, now_seconds()});
  }

  // Each is shown once.
  void note(const std::vector<std::string>& notices);

  std::vector<Row> wanted_rows(const std::optional<Device>& only = {});

  // What is wrong with this row alone ends the row. Anything else ends the command.
  void resolving(Row& row, const std::function<void()>& work);

  // The job's time goes to its own phases, or all to `phase`.
  Outcome attempt(const Row& row, const Job& job, const std::string& phase = "");
  // The same with the row's plan, and a failure ends the row.
  Outcome perform(Row& row, Job job, const std::string& phase = "");

  // Without results.
  [[nodiscard]] Report report() const;

  const Request& request;
  Runner& runner;
  const Observer& observer;
  std::string stage;  // for the progress line

 private:
  void add_span(Span span);
  [[nodiscard]] std::size_t most_spans() const { return request.each_command ? 200000 : 1000; }

  std::vector<Phase> phases_;
  std::vector<Span> timeline_;
  std::int64_t spans_left_out_ = 0;
  std::vector<std::string> unsaved_;
  std::vector<std::string> notices_;
};

// With the code that the row has been given.
Plan plan_of(const Row& row);
// With the kernel under test from its source, even if the build cache has it.
Plan uncached_plan_of(const Row& row);

void end_row(Row& row, Status status, const std::string& message);
// For a command of one row.
void throw_if_failed(const Row& row);

}  // namespace cldyno
