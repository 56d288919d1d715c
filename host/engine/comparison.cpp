#include "engine/comparison.hpp"

#include "engine/build/building.hpp"
#include "engine/expand/expansion.hpp"
#include "engine/measure/fault_finding.hpp"
#include "engine/measure/measurements.hpp"
#include "engine/results/ranking.hpp"
#include "engine/results/results.hpp"
#include "engine/results/rooflines.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/pages.hpp"
#include "support/text.hpp"
#include "workload/workload_file.hpp"

namespace cldyno {
namespace {

// A Roster collects executions, without any two of one result id.
struct Roster {
  // Adds an execution unless an equal one is there, and returns its place.
  std::size_t admit(Execution execution) {
    const auto [known, is_new] = places.emplace(execution.description().id, executions.size());
    execution.place = known->second;
    if (is_new) executions.push_back(std::move(execution));
    return known->second;
  }

  std::vector<Execution> executions;
  std::map<std::string, std::size_t> places;
};

void add_limits(Session& session, Roster& roster) {
  auto& executions = roster.executions;
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the list
  for (std::size_t i = 0, count = executions.size(); i < count; ++i) {
    if (!executions[i].alive()) continue;
    for (Configuration& configuration : limit_configurations(executions[i].prepared())) {
      Execution limit = begin_execution(session, std::move(configuration));
      limit.is_limit = true;
      const std::size_t place = roster.admit(std::move(limit));
      executions[i].limits.push_back(place);
    }
  }
}

void show_place(Session& session, const Execution& execution, const std::vector<Execution>& all) {
  session.stage = all.size() == 1
                      ? ""
                      : fmt::format("configuration {}/{}", &execution - all.data() + 1, all.size());
}

Report report_of(const Session& session, const std::vector<Execution>& executions, bool complete) {
  Report report = session.report();
  report.complete = complete;
  add_results(executions, report);
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    if (const auto peaks = known_peaks(executions[i]))
      add_declared_roofline(executions[i], *peaks, report.results[i], report);
  }
  warn_of_impossible_rates(report);
  add_bandwidth(report);
  return report;
}

// A run goes on until its time is known to this fraction, or for this long.
constexpr double stable_uncertainty = 0.01;
constexpr double most_run_seconds = 2;
constexpr double most_gate_seconds = 60;

}  // namespace

std::vector<Execution> ready_executions(Session& session, std::vector<Configuration> configurations,
                                        bool limit, const AroundBuild& around) {
  Roster roster;
  // Every mistake in the command is found before anything large is allocated.
  session.timed("planning", [&] {
    for (Configuration& configuration : configurations)
      roster.admit(begin_execution(session, std::move(configuration)));
    if (limit) add_limits(session, roster);
  });
  configurations = {};
  std::vector<Execution> executions = std::move(roster.executions);
  for (Execution& execution : executions) {
    show_place(session, execution, executions);
    around.before(session, execution);
    make_ready(session, execution);
    around.after(session, execution);
  }
  check_standalone(executions);
  return executions;
}

void take_samples(Session& session, const Schedule& schedule, std::int64_t& rounds_done,
                  const std::function<void()>& after_round) {
  for (std::int64_t round = 0; round < schedule.rounds(); ++round, ++rounds_done) {
    session.stage = fmt::format("round {}/{}", round + 1, schedule.rounds());
    for (Execution* execution : schedule.order(round)) {
      if (!execution->alive()) continue;
      const SampleJob job = schedule.job(*execution, round);
      const SampleResult outcome = session.sample(*execution, job);
      if (!execution->alive()) continue;
      Samples& samples = execution->samples;
      samples.steps = job.steps;
      samples.rounds[rounds_done] = outcome.samples;
      samples.contention.push_back(outcome.contention);
      if (outcome.clock) samples.clocks.push_back(*outcome.clock);
      if (outcome.picture) samples.picture = outcome.picture;
      if (job.read_back && job.steps == execution->plan().steps) samples.outputs = outcome.outputs;
    }
    after_round();
  }
}

void measure_all(Session& session, const Experiment& experiment, Sampling sampling,
                 std::vector<Execution>& executions, const MoreRounds& more,
                 const std::function<void(const Execution&)>& while_loaded) {
  sampling.times_transfers = !experiment.axes.buffers.empty() || !experiment.axes.queues.empty();
  time_starts(session, experiment, sampling, executions);
  const auto groups = group_by_memory(executions, available_memory_bytes());
  if (groups.size() > 1) {
    session.note({fmt::format(
        "the configurations do not fit in memory together, so they are interleaved only within {} "
        "groups; smaller sizes would make the comparison fairer",
        groups.size())});
  }
  // A large report is slow to make, so some rounds go without, to keep it to a tenth of the time.
  double next_report = 0;
  const auto show_round = [&] {
    constexpr double negligible_seconds = 0.1;
    const double start = now_seconds();
    if (!session.observer.on_round || start < next_report) return;
    session.timed("report",
                  [&] { session.observer.on_round(report_of(session, executions, false)); });
    if (const double taken = now_seconds() - start; taken > negligible_seconds)
      next_report = start + 10 * taken;
  };
  std::int64_t rounds_done = 0;
  for (const Group& group : groups) {
    for (Execution* execution : group) {
      show_place(session, *execution, executions);
      verify(session, *execution);
      fail_on_faults(*execution);
      verify_further(session, *execution, sampling);
    }
    Schedule schedule(sampling, group);
    const double start = now_seconds();
    take_samples(session, schedule, rounds_done, show_round);
    const double pass_seconds = now_seconds() - start;
    const double most_seconds = sampling.budget_seconds > 0
                                    ? sampling.budget_seconds * static_cast<double>(group.size())
                                    : more.seconds;
    schedule.reads_back = false;
    while (sampling.samples == 0 && more.wanted &&
           now_seconds() - start + pass_seconds <= most_seconds &&
           session.timed("report", more.wanted))
      take_samples(session, schedule, rounds_done, show_round);
    session.stage.clear();
    for (const Execution* execution : group) {
      if (execution->alive()) cache_programs(session, *execution);
    }
    for (const Execution* execution : group) while_loaded(*execution);
    for (Execution* execution : group) measure_draw(session, *execution);
    session.release_workers();
  }
}

Report run_one(Session& session, const Experiment& experiment, const ComparisonOptions& options,
               const std::optional<WorkloadExport>& exported) {
  auto configurations = expand(session, experiment);
  const Kernel& kernel = configurations.front().kernel;
  for (const Route route : experiment.axes.routes) {
    if (kernel.precompiled && kernel.precompiled->route != route)
      fail(Exit::usage, "{} holds {}, so it cannot take the route {}; give the .cl file",
           kernel.path, name_of(kernel.precompiled->route), name_of(route));
  }
  auto executions = ready_executions(session, std::move(configurations), options.limit,
                                     {prepare_brief_check, check_briefly});
  if (exported && executions.front().alive()) {
    write_file(exported->path,
               "# " + printable(join(lines_of(exported->comment), " ")) + "\n" +
                   workload_text(as_workload(executions.front().configuration()), exported->path));
  }
  const auto unstable = [&run = executions.front()] {
    return run.alive() && uncertainty_of(costs_by_round(run)) > stable_uncertainty;
  };
  measure_all(session, experiment, options.sampling, executions, {unstable, most_run_seconds});
  Report report = report_of(session, executions, true);
  session.note(report.notices);
  report.kind = Report::Kind::run;
  return report;
}

Report run_comparison(Session& session, const Experiment& experiment,
                      const ComparisonOptions& options) {
  auto executions = ready_executions(session, expand(session, experiment), options.limit,
                                     {prepare_brief_check, check_briefly});
  const auto pairs =
      options.slowdown_threshold ? pair_with_baselines(executions) : std::vector<Change>();
  session.note(unequal_tuning_notices(executions, pairs));
  const double threshold = options.slowdown_threshold.value_or(0);
  const auto undecided = [&] {
    return any_undecided(judge_slowdowns(executions, pairs, threshold), threshold);
  };
  measure_all(session, experiment, options.sampling, executions, {undecided, most_gate_seconds});
  Report report = report_of(session, executions, true);
  report.changes = judge_slowdowns(executions, pairs, threshold);
  session.note(report.notices);
  return report;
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
