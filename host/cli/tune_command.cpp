// The options of `tune`. Under mpirun or srun, only the first rank prints and writes files.
#include "backend/opencl/vendors.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"
#include "cli/experiment_options.hpp"
#include "cli/gates.hpp"
#include "cli/option_values.hpp"
#include "engine/expand/expansion.hpp"
#include "features/record/capture.hpp"
#include "features/record/capture_manifest.hpp"
#include "features/tune/tuner.hpp"
#include "worker/client/runners.hpp"

namespace cldyno {
namespace {

// A winner must beat what the application runs, and what `record --replace` would run without it.
std::vector<Rival> rivals_in(const std::filesystem::path& capture) {
  std::vector<Rival> rivals;
  const auto original = original_of(capture);
  if (original) rivals.push_back({"application", *original / "workload.toml", true});
  if (!original || folder_hash(capture, winners_name) != read_manifest(capture).contents)
    rivals.push_back({"untuned", capture / "workload.toml"});
  return rivals;
}

class TuneCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command =
        *program.add_subcommand("tune", "Search a kernel's parameters, and store the winner");
    add_target(command, text_, Sweeps::defines);
    Options search(command, "Searching");
    search.value("--budget", "B", budget_,
                 "When to stop: a time such as 90 or 5min, 200trials, or all (default 120)");
    search.value("--seed", "N", options_.seed,
                 "The seed of the search's random choices (default 1)");
    search.amount("--samples", "N", options_.samples,
                  "Sample every configuration this often, and drop none early");
    search.flag("--restart", options_.restart, "Forget an interrupted search");
    search.value("--replay", "FILE", options_.replay,
                 "Run nothing, and take the times from a whole search's JSON");
    search.flag("--cold-caches", text_.cold_caches, "Empty the caches before each sample");
    add_work_options(search, text_);
    add_problem_options(command, text_, Sweeps::defines);
    add_build_options(command, text_, Sweeps::defines);
    add_no_check(add_verifying_options(command, text_), text_.no_check);
    add_placement_options(command, text_);
    Options output(command, "Output");
    output.phases(files_);
    output.report_files(files_);
    output.value("--t4", "FILE", files_.t4, "Write it in the T4 format of auto-tuning results");
    output.exported_winners(files_);
    return *command.footer(tune_examples);
  }

  Exit run(const Words& words) override {
    std::vector<std::string> notices;
    const auto team = join_team(notices);
    if (!budget_.empty()) options_.budget = parse_budget(budget_);
    if (text_.kernels.size() > 1)
      fail(Exit::usage, "tune takes one --kernel; run it once for each");
    Experiment experiment = parse_experiment(text_, "tune", Sweeps::defines);
    experiment.common.each_command = !files_.trace.empty();
    Gates gates;
    gates.adopt(experiment, files_);
    const auto capture =
        options_.replay.empty() ? capture_of(*load_target(experiment).workload) : std::nullopt;
    if (capture) options_.rivals = rivals_in(*capture);
    const auto outputs = team->rank() == 0 ? std::make_unique<Outputs>(files_, words) : nullptr;

    const SharedDriverCache driver_cache;
    const auto runner = make_worker_runner();
    Session session(*runner, outputs ? console_observer() : Observer(),
                    session_options(text_, files_, {}));
    session.note(notices);
    Report report = run_tuning(session, experiment, options_, make_worker_runner, *team);
    if (!outputs) return Exit::success;  // any other status would make mpirun end the first rank
    if (capture) {
      const auto kept = keep_winners_in_capture(*capture, experiment, report);
      session.note(kept);
      append(report.notices, kept);
    }
    outputs->finish(report);
    return gates.exit_for(report, std::ranges::all_of(report.searches, &Search::is_decided)
                                      ? Exit::success
                                      : exit_of(report));
  }

  ExperimentText text_;
  TuneOptions options_;
  std::string budget_;
  ReportFiles files_;
};

}  // namespace

std::unique_ptr<Command> make_tune_command() { return std::make_unique<TuneCommand>(); }

}  // namespace cldyno
