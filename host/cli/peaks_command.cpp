// The options of `peaks`.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"
#include "cli/option_values.hpp"
#include "cli/options.hpp"
#include "features/peaks/peak_meter.hpp"
#include "worker/client/runners.hpp"

namespace cldyno {
namespace {

class PeaksCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command =
        *program.add_subcommand("peaks", "Measure a device's compute and bandwidth ceilings");
    Options options(command, "Options");
    options.value("--device", "D", devices_,
                  "As for run; repeatable (default: the best device, and openmp)");
    options.value("--threads", "N", threads_, "OpenMP threads, or compute units of a sub-device");
    options.amount("--timeout", "SECONDS", options_.timeout_seconds,
                   "The time limit for one build or launch (default 60)");
    options.report_files(files_);
    return *command.footer(peaks_examples);
  }

  Exit run(const Words& words) override {
    const Outputs outputs(files_, words);
    if (!threads_.empty()) options_.threads = parse_count("--threads", threads_);
    const auto devices = transformed(devices_, parse_device);

    const auto runner = make_worker_runner();
    Session session(*runner, console_observer(), {.full_timeline = !files_.trace.empty()});
    outputs.finish(run_peaks(session, devices, options_));
    return Exit::success;
  }

  std::vector<std::string> devices_;
  std::string threads_;
  PeaksOptions options_;
  ReportFiles files_;
};

}  // namespace

std::unique_ptr<Command> make_peaks_command() { return std::make_unique<PeaksCommand>(); }

}  // namespace cldyno
