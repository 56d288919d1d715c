#include "study/comparison.hpp"

#include "base/pages.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "study/figures.hpp"
#include "study/rows.hpp"
#include "study/schedule.hpp"

namespace cldyno {
namespace {

class Comparison {
 public:
  Comparison(const Request& request, Runner& runner, const Observer& observer)
      : request_(request), runner_(runner), observer_(observer) {}

  Report run() {
    phases_.push_back({"start-up", now_seconds() - process_start_seconds()});
    std::vector<std::string> notices;
    std::vector<Row> wanted;
    timed("start-up", [&] { wanted = make_rows(request_, runner_, notices); });
    note(notices);
    // Every mistake in the command is found before anything large is allocated.
    timed("planning", [&] { admit_all(wanted); });
    for (Row& row : rows_) build(row);
    const auto groups = group_rows(rows_, available_memory_bytes());
    if (groups.size() > 1) {
      note(
          {fmt::format("the rows do not fit in memory together, so they are interleaved only "
                       "within {} groups; smaller sizes would make the comparison fairer",
                       groups.size())});
    }
    for (const Group& group : groups) {
      for (Row* row : group) verify(*row);
      sample(group);
      timed("shut-down", [&] { runner_.release(); });
    }
    Report result = report(true);
    note(result.notices);
    return result;
  }

 private:
  template <class Work>
  void timed(const std::string& name, const Work& work) {
    const double start = now_seconds();
    work();
    add_phase(phases_, {name, now_seconds() - start});
  }

  void note(const std::vector<std::string>& notices) {
    for (const std::string& notice : notices) {
      if (contains(notices_, notice)) continue;
      notices_.push_back(notice);
      observer_.on_notice(notice);
    }
  }

  static void end_row(Row& row, Status status, Exit exit, const std::string& message) {
    row.draft.result.status = status;
    row.draft.result.exit = exit;
    row.draft.result.message = message;
  }

  // What is wrong with this row alone ends the row. Anything else ends the command.
  template <class Work>
  void resolving(Row& row, const Work& work) {
    try {
      work();
    } catch (const Misfit& error) {
      end_row(row, Status::unsupported, error.code(), error.what());
    } catch (const Error& error) {
      const auto status = status_of(error);
      if (!status) throw;
      end_row(row, *status, error.code(), error.what());
    }
    note(row.draft.notices);
  }

  // Returns the row's place. The same experiment is not made twice.
  std::size_t admit(Row& row) {
    resolving(row, [&] { resolve_program(*row.workload, row.setup, row.draft); });
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i].draft.result.id == row.draft.result.id) return i;
    }
    rows_.push_back(std::move(row));
    return rows_.size() - 1;
  }

  void admit_all(std::vector<Row>& wanted) {
    for (Row& row : wanted) admit(row);
    for (std::size_t i = 0, count = rows_.size(); request_.limit && i < count; ++i) {
      if (!rows_[i].alive()) continue;
      for (Row& bound : limit_rows(rows_[i])) {
        const std::size_t place = admit(bound);
        rows_[i].limits.push_back(place);
      }
    }
  }

  Outcome perform(Row& row, Job job, const std::string& stage) {
    job.plan = row.draft.plan;
    const std::string task = trimmed(stage + " " + row.draft.result.kernel);
    Outcome outcome =
        runner_.run(job, [&](const Progress& progress) { observer_.on_progress(task, progress); });
    for (Phase phase : outcome.phases) {
      if (!row.is_limit) phase.result = static_cast<std::size_t>(&row - rows_.data());
      add_phase(phases_, row.is_limit ? Phase{"limit", phase.seconds} : phase);
    }
    note(outcome.notices);
    if (!succeeded(outcome.status))
      end_row(row, outcome.status, exit_of(outcome.status), outcome.message);
    return outcome;
  }

  [[nodiscard]] std::string place_of(const Row& row) const {
    return rows_.size() == 1 ? "" : fmt::format("row {}/{}", &row - rows_.data() + 1, rows_.size());
  }

  void build(Row& row) {
    if (!row.alive()) return;
    const Outcome outcome = perform(row, {Job::Kind::build, {}}, place_of(row));
    if (!row.alive()) return;
    row.first_result_seconds = outcome.build_seconds;
    timed("planning", [&] {
      resolving(row, [&] { resolve_launch(*row.workload, row.setup, outcome.entries, row.draft); });
    });
  }

  void verify(Row& row) {
    if (!row.alive()) return;
    const Outcome outcome = perform(row, {Job::Kind::verify, {}}, place_of(row));
    row.draft.result.verdicts = outcome.verdicts;
    if (!row.alive()) return;
    row.draft.result.status = outcome.status;
    row.draft.result.threads = outcome.compute_units;
    row.first_result_seconds += outcome.first_launch_seconds;
    row.step_seconds = outcome.step_seconds;
  }

  void sample(const Group& group) {
    const Schedule schedule(request_, group);
    for (std::int64_t round = 0; round < schedule.rounds(); ++round, ++rounds_done_) {
      for (Row* row : schedule.order(round)) {
        if (!row->alive()) continue;
        const Job job = schedule.job(*row, round);
        const Outcome outcome =
            perform(*row, job, fmt::format("round {}/{}", round + 1, schedule.rounds()));
        if (!row->alive()) continue;
        row->rounds[rounds_done_] = outcome.samples;
        if (job.read_back && row->steps == row->draft.plan.steps)
          row->draft.result.outputs = outcome.outputs;
      }
      if (observer_.on_round) timed("report", [&] { observer_.on_round(report(false)); });
    }
  }

  [[nodiscard]] Report report(bool complete) const {
    Report report;
    report.complete = complete;
    report.notices = notices_;
    add_results(rows_, report);
    report.phases = phases_;
    report.wall_seconds = now_seconds() - process_start_seconds();
    double rest = report.wall_seconds;
    for (const Phase& phase : phases_) rest -= phase.seconds;
    report.phases.push_back({"unexplained", rest});
    return report;
  }

  const Request& request_;
  Runner& runner_;
  const Observer& observer_;
  std::vector<Row> rows_;  // those of the limit come last
  std::int64_t rounds_done_ = 0;
  std::vector<Phase> phases_;
  std::vector<std::string> notices_;
};

}  // namespace

Report run_comparison(const Request& request, Runner& runner, const Observer& observer) {
  return Comparison(request, runner, observer).run();
}

Exit exit_of(const Report& report) {
  const bool some_ran = std::ranges::any_of(
      report.results, [](const Result& result) { return result.status != Status::unsupported; });
  for (const Result& result : report.results) {
    const bool counts = result.status != Status::unsupported || !some_ran;
    if (counts && result.exit != Exit::success) return result.exit;
  }
  return Exit::success;
}

}  // namespace cldyno
