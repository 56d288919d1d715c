#include "engine/session.hpp"

#include "support/text.hpp"

namespace cldyno {

Session::Session(const Request& asked, Runner& worker, const Observer& watcher)
    : request(asked),
      runner(worker),
      observer(watcher),
      phases_{{"start-up", now_seconds() - process_start_seconds()}} {
  add_span({host_track, "start-up", process_start_seconds(), now_seconds()});
}

void Session::add_span(Span span) {
  span.start -= process_start_seconds();
  span.end -= process_start_seconds();
  timeline_.push_back(span);
  if (timeline_.size() > 2 * most_spans()) spans_left_out_ += thin_out(timeline_, most_spans());
}

void Session::note(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) {
    if (contains(notices_, notice)) continue;
    notices_.push_back(notice);
    observer.on_notice(notice);
  }
}

std::vector<Row> Session::wanted_rows(const std::optional<Device>& only) {
  std::vector<std::string> notices;
  std::vector<Row> rows;
  timed("start-up", [&] { rows = make_rows(request, runner, notices, only); });
  note(notices);
  return rows;
}

void Session::resolving(Row& row, const std::function<void()>& work) {
  try {
    work();
  } catch (const Unsupported& error) {
    end_row(row, Status::unsupported, error.what());
    row.draft.result.exit = error.code();
  } catch (const Error& error) {
    const auto status = status_of(error);
    if (!status) throw;
    end_row(row, *status, error.what());
  }
  note(row.draft.notices);
}

Outcome Session::attempt(const Row& row, const Job& job, const std::string& phase) {
  const std::string task = trimmed(stage + " " + row.draft.result.kernel);
  const double start = now_seconds();
  Outcome outcome =
      runner.run(job, [&](const Progress& progress) { observer.on_progress(task, progress); });
  for (const Phase& own : outcome.phases) {
    add_phase(phases_, row.is_limit
                           ? Phase{"limit", own.seconds}
                           : Phase{phase.empty() ? own.name : phase, own.seconds, row.place});
  }
  // What came before the worker's first phase.
  const Phase* outside = find_named(outcome.phases, "start-up");
  if (outside != nullptr && !outcome.timeline.empty())
    add_span({host_track, outside->name, start, outcome.timeline.front().start});
  for (Span span : outcome.timeline) {
    if (span.track != host_track)
      span.track = name_of(row.setup.device.type) + " " + std::to_string(row.setup.device.index) +
                   " " + span.track;
    if (span.track == host_track && !phase.empty()) span.name = phase;
    if (!row.is_limit) span.result = row.place;
    add_span(span);
  }
  note(outcome.notices);
  append(unsaved_, outcome.unsaved);
  return outcome;
}

Outcome Session::perform(Row& row, Job job, const std::string& phase) {
  job.plan = plan_of(row);
  Outcome outcome = attempt(row, job, phase);
  if (!succeeded(outcome.status)) end_row(row, outcome.status, outcome.message);
  return outcome;
}

Report Session::report() const {
  Report report;
  report.notices = notices_;
  report.unsaved = unsaved_;
  report.phases = phases_;
  report.timeline = timeline_;
  report.spans_left_out = spans_left_out_ + thin_out(report.timeline, most_spans());
  report.wall_seconds = now_seconds() - process_start_seconds();
  double rest = report.wall_seconds;
  for (const Phase& phase : phases_) rest -= phase.seconds;
  report.phases.push_back({"unexplained", rest});
  return report;
}

Plan plan_of(const Row& row) {
  Plan plan = row.draft.plan;
  plan.programs = row.code;
  return plan;
}

Plan uncached_plan_of(const Row& row) {
  Plan plan = plan_of(row);
  if (row.draft.result.route == Route::source)
    plan.programs.front() = row.draft.plan.programs.front();
  return plan;
}

void end_row(Row& row, Status status, const std::string& message) {
  row.draft.result.status = status;
  row.draft.result.exit = exit_of(status);
  row.draft.result.message = message;
}

void throw_if_failed(const Row& row) {
  if (!row.alive()) throw Error(row.draft.result.exit, row.draft.result.message);
}

}  // namespace cldyno
