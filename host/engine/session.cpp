#include "engine/session.hpp"

#include "support/pages.hpp"
#include "support/text.hpp"

namespace cldyno {

Session::Session(Runner& jobs, Observer watcher, SessionOptions chosen)
    : runner(jobs), observer(std::move(watcher)), options(std::move(chosen)) {
  count_time({"start-up", now_seconds() - process_start_seconds()});
  add_span({host_track, "start-up", process_start_seconds(), now_seconds()});
}

Session::PhaseTimer::~PhaseTimer() {
  const double end = now_seconds();
  session.count_time({name, end - start});
  session.add_span({host_track, name, start, end});
}

void Session::count_time(const Phase& phase) {
  const auto [known, is_new] =
      phase_places_.emplace(std::pair(phase.name, phase.result), phases_.size());
  if (is_new) phases_.push_back({phase.name, 0, phase.result});
  phases_[known->second].seconds += phase.seconds;
}

void Session::add_span(Span span) {
  span.start -= process_start_seconds();
  span.end -= process_start_seconds();
  timeline_.push_back(span);
  if (timeline_.size() > 2 * most_spans()) spans_left_out_ += keep_longest(timeline_, most_spans());
}

void Session::note(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) {
    if (!shown_.insert(notice).second) continue;
    notices_.push_back(notice);
    observer.on_notice(notice);
  }
}

Outcome Session::run_job(const Execution& execution, Job job, const std::string& phase) {
  const std::string task = trimmed(stage + " " + execution.description().kernel);
  const double start = now_seconds();
  observer.on_progress(task, {});  // a short job reports none of its own
  Outcome outcome =
      runner.run(job, [&](const Progress& progress) { observer.on_progress(task, progress); });
  for (const Phase& own : outcome.phases) {
    count_time(execution.is_limit
                   ? Phase{"limit", own.seconds}
                   : Phase{phase.empty() ? own.name : phase, own.seconds, execution.place});
  }
  // This span covers the time before the worker's first phase.
  const Phase* outside = find_named(outcome.phases, "start-up");
  if (outside != nullptr && !outcome.timeline.empty())
    add_span({host_track, outside->name, start, outcome.timeline.front().start});
  for (Span span : outcome.timeline) {
    if (span.track != host_track)
      span.track = name_of(execution.device().type) + " " +
                   std::to_string(execution.device().index) + " " + span.track;
    if (span.track == host_track && !phase.empty()) span.name = phase;
    if (!execution.is_limit) span.result = execution.place;
    add_span(span);
  }
  note(outcome.notices);
  append(unsaved_, outcome.unsaved);
  // The estimate of rounding runs altered code. If that has failed, the job goes without it.
  Plan* plan = job.plan();
  if (outcome.failed_phase != WorkerPhase::rounding || plan->sources.empty()) return outcome;
  plan->sources.clear();
  return run_job(execution, std::move(job), phase);
}

SampleResult Session::sample(Execution& execution, SampleJob job, const std::string& phase) {
  job.plan = execution.runnable_plan();
  const auto outcome = attempt(execution, std::move(job), phase);
  if (!execution.survives(outcome))
    append(execution.verified.error_summaries, outcome.error_summaries);
  return static_cast<const SampleResult&>(outcome);
}

void Session::release_workers() {
  timed("shut-down", [&] { runner.release(); });
}

double Session::host_memory_bytes() {
  if (!host_memory_bytes_) host_memory_bytes_ = available_memory_bytes();
  return *host_memory_bytes_;
}

Report Session::report() const {
  Report report;
  report.notices = notices_;
  report.unsaved = unsaved_;
  report.phases = phases_;
  report.timeline = timeline_;
  report.spans_left_out = spans_left_out_ + keep_longest(report.timeline, most_spans());
  report.wall_seconds = now_seconds() - process_start_seconds();
  double rest = report.wall_seconds;
  for (const Phase& phase : phases_) rest -= phase.seconds;
  report.phases.push_back({"unexplained", rest});
  return report;
}

}  // namespace cldyno
