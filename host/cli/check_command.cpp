// The options of `check`.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"
#include "cli/experiment_options.hpp"
#include "cli/gates.hpp"
#include "features/check/check.hpp"
#include "worker/client/runners.hpp"

namespace cldyno {
namespace {

class CheckCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command = *program.add_subcommand(
        "check", "Find out-of-bounds accesses, data races and barrier divergence");
    add_target(command, text_, Sweeps::yes);
    add_problem_options(command, text_, Sweeps::yes);
    add_build_options(command, text_, Sweeps::yes);
    add_verifying_options(command, text_);
    // These have no effect here. They are taken so that `check` can replace `run` in any command.
    Options hidden(command, "");
    add_work_options(hidden, text_);
    add_no_check(hidden, text_.no_check);
    Options checking(command, "Checking");
    checking.amount("--budget", "SECONDS", options_.budget_seconds,
                    "Time to spend simulating each kernel (default 10)");
    checking.report_files(files_);
    return *command.footer(check_examples);
  }

  Exit run(const Words& words) override {
    Experiment experiment = parse_experiment(text_, "check", Sweeps::yes);
    experiment.common.each_command = !files_.trace.empty();
    Gates gates;
    gates.adopt(experiment, files_);
    const Outputs outputs(files_, words);

    const auto runner = make_worker_runner();
    Session session(*runner, console_observer(), session_options(text_, files_, words));
    const Report report = run_check(session, experiment, options_);
    outputs.finish(report);
    return gates.exit_for(report, exit_of(report));
  }

  ExperimentText text_;
  CheckOptions options_;
  ReportFiles files_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace cldyno
