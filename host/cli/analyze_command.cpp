// The options of `analyze`.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"
#include "cli/experiment_options.hpp"
#include "cli/gates.hpp"
#include "cli/option_values.hpp"
#include "features/analyze/analyze.hpp"

namespace cldyno {
namespace {

class AnalyzeCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command =
        *program.add_subcommand("analyze", "Explain what limits a kernel, and what to try next");
    Options simulating(command, "Simulating");
    simulating.value("--simulate-caches", "L2=512K,...", caches_,
                     "Simulate these sizes per instance of L1, L2 or L3, instead of the device's");
    simulating.amount("--simulation-budget", "SECONDS", analysis_.simulation_seconds,
                      "Time per kernel, after which the rest is extrapolated (default 20)");
    options_.add_to(command, Sweeps::yes);
    return *command.footer(analyze_examples);
  }

  Exit run(const Words& words) override {
    Experiment experiment = options_.experiment("analyze", Sweeps::yes);
    experiment.default_devices = DefaultDevices::best_and_openmp;
    experiment.common.wants_thumbnail = true;  // a saved analysis may be shown as a page later
    analysis_.comparison = options_.comparison;
    analysis_.caches = parse_caches(caches_);
    Gates gates;
    gates.adopt(experiment, options_.files);
    const Outputs outputs(options_.files, words, {experiment.common.saves});

    const auto runner = options_.make_runner();
    Session session(*runner, console_observer(), session_options(options_.text, options_.files));
    const Report report = run_analysis(session, experiment, analysis_);
    outputs.finish(report);
    return gates.exit_for(report, exit_of(report));
  }

  MeasuringOptions options_;
  AnalyzeOptions analysis_;
  std::string caches_;
};

}  // namespace

std::unique_ptr<Command> make_analyze_command() { return std::make_unique<AnalyzeCommand>(); }

}  // namespace cldyno
