#include "engine/comparison.hpp"

#include "support/pages.hpp"

#include "engine/results.hpp"
#include "support/text.hpp"

#include "engine/building.hpp"
#include "engine/rooflines.hpp"
#include "engine/routes.hpp"
#include "planner/workload_writer.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"

namespace cldyno {
namespace {

// Returns the row's place.
std::size_t admit(Session& session, Row& row, std::vector<Row>& rows) {
  session.resolving(row, [&] { resolve_program(*row.workload, row.setup, row.draft); });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].draft.result.id == row.draft.result.id) return i;
  }
  row.place = rows.size();
  rows.push_back(std::move(row));
  return rows.size() - 1;
}

void show_place(Session& session, const Row& row, const std::vector<Row>& rows) {
  session.stage =
      rows.size() == 1 ? "" : fmt::format("row {}/{}", &row - rows.data() + 1, rows.size());
}

Report report_of(const Session& session, const std::vector<Row>& rows, bool complete) {
  Report report = session.report();
  report.complete = complete;
  add_results(rows, report);
  add_rooflines(rows, report);
  return report;
}

void write_workload(const Request& request, const Row& row) {
  if (request.write_workload.empty() || !row.alive()) return;
  write_file(request.write_workload,
             "# From: " + as_utf8(join(lines_of(row.setup.command), " ")) + "\n" +
                 workload_text(*row.workload, row.setup, request.write_workload));
}

}  // namespace

std::vector<Row> prepare_rows(Session& session) {
  std::vector<Row> wanted = session.wanted_rows();
  std::vector<Row> rows;
  // Every mistake in the command is found before anything large is allocated.
  session.timed("planning", [&] {
    for (Row& row : wanted) admit(session, row, rows);
    for (std::size_t i = 0, count = rows.size(); session.request.limit && i < count; ++i) {
      if (!rows[i].alive()) continue;
      for (Row& bound : limit_rows(rows[i])) {
        const std::size_t place = admit(session, bound, rows);
        rows[i].limits.push_back(place);
      }
    }
  });
  for (Row& row : rows) {
    show_place(session, row, rows);
    build_row(session, row);
  }
  check_bare_rows(rows);
  return rows;
}

void verify_row(Session& session, Row& row) {
  if (!row.alive()) return;
  const Outcome outcome = session.perform(row, {Job::Kind::verify, {}});
  row.draft.result.verdicts = outcome.verdicts;
  if (!row.alive()) return;
  row.draft.result.status = outcome.status;
  row.draft.result.threads = outcome.compute_units;
  row.startup_seconds += outcome.first_launch_seconds;
  row.step_seconds = outcome.step_seconds;
}

void sample_rows(Session& session, const Schedule& schedule, std::int64_t& rounds_done,
                 const std::function<void()>& after_round) {
  for (std::int64_t round = 0; round < schedule.rounds(); ++round, ++rounds_done) {
    session.stage = fmt::format("round {}/{}", round + 1, schedule.rounds());
    for (Row* row : schedule.order(round)) {
      if (!row->alive()) continue;
      const Job job = schedule.job(*row, round);
      const Outcome outcome = session.perform(*row, job);
      if (!row->alive()) continue;
      row->rounds[rounds_done] = outcome.samples;
      if (outcome.picture) row->draft.result.picture = outcome.picture;
      if (job.read_back && row->steps == row->draft.plan.steps)
        row->draft.result.outputs = outcome.outputs;
    }
    after_round();
  }
}

void measure_rows(Session& session, std::vector<Row>& rows) {
  const Request& request = session.request;
  const Observer& observer = session.observer;

  time_starts(session, rows);
  const auto groups = group_rows(rows, available_memory_bytes());
  if (groups.size() > 1) {
    session.note({fmt::format(
        "the rows do not fit in memory together, so they are interleaved only within {} groups; "
        "smaller sizes would make the comparison fairer",
        groups.size())});
  }
  std::int64_t rounds_done = 0;
  for (const Group& group : groups) {
    for (Row* row : group) {
      show_place(session, *row, rows);
      verify_row(session, *row);
    }
    sample_rows(session, Schedule(request, group), rounds_done, [&] {
      if (observer.on_round)
        session.timed("report", [&] { observer.on_round(report_of(session, rows, false)); });
    });
    session.stage.clear();
    for (const Row* row : group) {
      if (row->alive()) cache_programs(session, *row);
    }
    session.timed("shut-down", [&] { session.runner.release(); });
  }
}

Report final_report(Session& session, const std::vector<Row>& rows) {
  Report report = report_of(session, rows, true);
  session.note(report.notices);
  return report;
}

Report run_comparison(const Request& request, Runner& runner, const Observer& observer) {
  Session session(request, runner, observer);
  std::vector<Row> rows = prepare_rows(session);
  write_workload(request, rows.front());
  measure_rows(session, rows);
  return final_report(session, rows);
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
