// `run` and `compare`, which need nothing but the engine.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"
#include "cli/experiment_options.hpp"
#include "cli/gates.hpp"

namespace cldyno {
namespace {

class RunCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command = *program.add_subcommand("run", "Build, verify and time one kernel");
    options_.add_to(command, Sweeps::no)
        .value("--write-workload", "FILE", workload_path_,
               "Write this command as a workload .toml");
    options_.comparison.sampling.style = Sampling::Style::whole_run;
    return *command.footer(run_examples);
  }

  Exit run(const Words& words) override {
    if (options_.text.devices.size() > 1 || options_.text.kernels.size() > 1)
      fail(Exit::usage, "run takes one --device and one --kernel; use compare for several");
    const Experiment experiment = options_.experiment("run", Sweeps::no);
    gates_.adopt(experiment, options_.files);
    const Outputs outputs(options_.files, words, {experiment.common.saves, workload_path_});
    std::optional<WorkloadExport> exported;
    if (!workload_path_.empty()) exported = {workload_path_, "From: " + shell_command(words)};

    const auto runner = options_.make_runner();
    Session session(*runner, console_observer(),
                    session_options(options_.text, options_.files, words));
    const Report report = run_one(session, experiment, options_.comparison, exported);
    outputs.finish(report);
    return gates_.exit_for(report, exit_of(report));
  }

  MeasuringOptions options_;
  Gates gates_;
  std::string workload_path_;
};

class CompareCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command =
        *program.add_subcommand("compare", "Rank kernels, devices and swept values");
    options_.add_to(command, Sweeps::yes);
    Options gate(command, "Slowdowns");
    gate.flag("--fail-on-slowdown", gates_.fail_on_slowdown,
              "Exit with 7 if a configuration is slower than the first of its problem and device");
    gate.amount("--threshold", "PERCENT", gates_.threshold_percent,
                "The smallest slowdown that counts (default 5)");
    return *command.footer(compare_examples);
  }

  Exit run(const Words& words) override {
    Experiment experiment = options_.experiment("compare", Sweeps::yes);
    experiment.default_kernels = KernelChoice::Kind::all;
    experiment.default_devices = DefaultDevices::all;
    gates_.adopt(experiment, options_.files);
    const Outputs outputs(options_.files, words, {experiment.common.saves});
    if (gates_.fail_on_slowdown)
      options_.comparison.slowdown_threshold = gates_.threshold_percent / 100;
    Observer observer = console_observer();
    if (outputs.any_file()) observer.on_round = [&](const Report& report) { outputs.save(report); };

    const auto runner = options_.make_runner();
    Session session(*runner, observer, session_options(options_.text, options_.files, words));
    const Report report = run_comparison(session, experiment, options_.comparison);
    outputs.finish(report);
    return gates_.exit_for(report, exit_of(report));
  }

  MeasuringOptions options_;
  Gates gates_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }
std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace cldyno
