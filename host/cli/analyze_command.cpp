// The options of `analyze`.
#include "backend/opencl/opencl.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"
#include "cli/experiment_options.hpp"
#include "cli/gates.hpp"
#include "cli/option_values.hpp"
#include "features/analyze/analyze.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

class AnalyzeCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command =
        *program.add_subcommand("analyze", "Explain what limits a kernel, and what to try next");
    Options simulating(command, "Simulating");
    simulating.value("--simulate-caches", "L2=512K,...", caches_,
                     "Simulate these sizes per instance of L1, L2 or L3, instead of the device's");
    simulating
        .value("--simulate-device", "NAME", card_,
               "Simulate a GPU such as h100, rx6800 or a770, and run nothing")
        ->check(offering(join(known_card_names(), ",")));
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
    const Report report =
        card_.empty() ? measured(*runner, experiment, words) : simulated(*runner, experiment);
    outputs.finish(report);
    return gates.exit_for(report, exit_of(report));
  }

  Report measured(Runner& runner, const Experiment& experiment, const Words& words) const {
    Session session(runner, console_observer(),
                    session_options(options_.text, options_.files, words));
    return run_analysis(session, experiment, analysis_);
  }

  Report simulated(Runner& workers, const Experiment& experiment) const {
    const Axes& axes = experiment.axes;
    if (!experiment.devices.empty() || analysis_.comparison.limit ||
        !experiment.common.saves.empty() || !axes.routes.empty() || !axes.buffers.empty() ||
        !axes.queues.empty())
      fail(Exit::usage,
           "--simulate-device runs nothing; leave out --device, --limit, --save, --route, "
           "--buffers and --queue");
    const Peaks card = known_card(card_);
    AbsentDevice runner(card.device, workers);
    Session session(runner, console_observer(), {.build_cache = false});
    return run_simulated_analysis(session, experiment, analysis_, card);
  }

  MeasuringOptions options_;
  AnalyzeOptions analysis_;
  std::string caches_, card_;
};

}  // namespace

std::unique_ptr<Command> make_analyze_command() { return std::make_unique<AnalyzeCommand>(); }

}  // namespace cldyno
