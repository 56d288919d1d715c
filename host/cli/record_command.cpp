// The options of `record`. Standard output is the application's, so all text goes to standard
// error.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"
#include "cli/experiment_options.hpp"
#include "cli/option_values.hpp"
#include "cli/options.hpp"
#include "features/record/capture.hpp"
#include "features/record/record.hpp"
#include "report/text/recording_text.hpp"
#include "support/overwrite.hpp"
#include "worker/client/runners.hpp"

namespace cldyno {
namespace {

Exit exit_of_recording(const Application& application) {
  const bool is_in_doubt =
      std::ranges::any_of(application.replacements, [](const ReplacementUse& use) {
        return use.failure && use.failure->may_have_changed_results;
      });
  return is_in_doubt && application.exit_status == 0 ? Exit::wrong
                                                     : static_cast<Exit>(application.exit_status);
}

class RecordCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command = *program.add_subcommand(
        "record", "Profile an application, capture its kernels, or replace them");
    command
        .add_option("APPLICATION", options_.application, "The program and its arguments, after --")
        ->required()
        ->type_name("");
    Options(command, "Timing")
        .flag("--every-launch", options_.times_every_launch,
              "Time every launch, and not a sample of the short ones; --trace implies it");
    Options capture(command, "Capturing");
    capture.value(
        "--capture", "KERNEL[:N]", captures_,
        "Save a typical launch, or the Nth, as a workload; a name, a pattern or all; repeatable");
    capture.value("-o,--output", "DIR", folder_, "The folder for captures (default captures)");
    capture.value("--capture-limit", "SIZE", limit_,
                  "The most data in all captures, or in checks, such as 500M or 8G (default 1G)");
    Options replace(command, "Replacing");
    replace.value(
        "--replace", "DIR", options_.replacements,
        "Verify this capture's edited or tuned kernel, and launch it instead; repeatable");
    replace.value("--device", "D", devices_,
                  "Verify and replace on this device (default: the capture's); repeatable");
    replace.flag("--no-tuned", no_tuned_, "Ignore the winner that tune has left in the capture");
    add_no_check(replace, no_check_);
    replace.amount("--timeout", "SECONDS", options_.timeout_seconds,
                   "The limit for one build or launch of a capture (default 60)");
    Options(command, "Output").report_files(files_);
    command.get_option("--json")->description("Write the report as JSON");
    command.get_option("--csv")->description("Write its totals as CSV");
    // What follows the program's name is the program's, with or without a -- before it.
    command.positionals_at_end();
    return *command.footer(record_examples);
  }

  Exit run(const Words& words) override {
    if (files_.take_standard_output())
      fail(Exit::usage,
           "record leaves standard output to the application; give a file in place of -");
    if (captures_.empty() && options_.replacements.empty() && !(folder_.empty() && limit_.empty()))
      fail(Exit::usage,
           "-o and --capture-limit are for captures; add --capture KERNEL, or give --json FILE");
    if (options_.replacements.empty() && (!devices_.empty() || no_tuned_))
      fail(Exit::usage,
           "--device and --no-tuned are for --replace, since the application chooses its own "
           "device; leave them out");
    options_.captures = transformed(captures_, parse_capture);
    options_.devices = transformed(devices_, parse_device);
    if (!folder_.empty()) options_.capture_folder = folder_;
    if (!limit_.empty()) options_.capture_bytes = parse_size("--capture-limit", limit_);
    options_.use_tuned = !no_tuned_;
    options_.times_every_launch = options_.times_every_launch || !files_.trace.empty();

    const Outputs outputs(files_, words);
    for (const std::string& word : options_.application) check_not_claimed(word);
    Observer observer = console_observer();
    bool has_shown_profile = false;
    const auto show_profile = [&](const Report& report) {
      if (!std::exchange(has_shown_profile, true))
        print_aside(render_profile(report, report.application.value()));
    };
    observer.on_round = [&](const Report& report) {
      show_profile(report);
      outputs.save(report);
    };
    const auto runner = make_worker_runner();
    Session session(*runner, observer,
                    {.full_timeline = !files_.trace.empty(),
                     .zoomed_timeline = !files_.html.empty(),
                     .check = !no_check_,
                     .application_kernel = application_kernel});
    const Report report = record_application(session, options_);
    show_profile(report);
    print_aside(render_outcome(report.application.value()));
    try {
      outputs.finish(report, Outputs::Text::none);
    } catch (const Error& error) {
      print_error(error.what());
    }
    return exit_of_recording(report.application.value());
  }

  RecordOptions options_;
  std::vector<std::string> captures_, devices_;
  std::string folder_, limit_;
  bool no_tuned_ = false, no_check_ = false;
  ReportFiles files_;
};

}  // namespace

std::unique_ptr<Command> make_record_command() { return std::make_unique<RecordCommand>(); }

}  // namespace cldyno
