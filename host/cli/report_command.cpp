// The options of `report`, and its exit status.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"
#include "cli/options.hpp"
#include "features/report/changes.hpp"
#include "report/json/json.hpp"

namespace cldyno {
namespace {

// A saved report does not store its kind, but the command that made it tells.
Report load_saved(const std::string& path) {
  const std::map<std::string, Report::Kind> kinds{{"run", Report::Kind::run},
                                                  {"check", Report::Kind::check},
                                                  {"analyze", Report::Kind::analysis},
                                                  {"report", Report::Kind::changes}};
  Report report = load_report(path);
  if (!report.command.empty() && kinds.contains(report.command.front()))
    report.kind = kinds.at(report.command.front());
  return report;
}

class ReportCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command = *program.add_subcommand("report", "Show or compare saved results");
    command
        .add_option("RESULTS", paths_, "Files from --json; later ones are compared with the first")
        ->required()
        ->type_name("");
    Options options(command, "Options");
    options.flag("--fail-on-slowdown", fail_on_slowdown_,
                 "Exit with 7 if a configuration is slower, or no longer runs");
    options.amount("--threshold", "PERCENT", threshold_percent_,
                   "The smallest difference that counts (default 5)");
    options.report_files(files_);
    return *command.footer(report_examples);
  }

  Exit run(const Words& words) override {
    if (fail_on_slowdown_ && paths_.size() < 2)
      fail(Exit::usage, "--fail-on-slowdown compares results; give the old file, then the new one");
    const Outputs outputs(files_, words);
    std::vector<Report> reports(paths_.size());
    std::ranges::transform(paths_, reports.begin(), load_saved);
    const Report report = reports.size() == 1
                              ? reports.front()
                              : compare_reports(reports, paths_, threshold_percent_ / 100);
    for (const std::string& notice : report.notices) print_notice(notice);
    outputs.finish(report);
    if (!fail_on_slowdown_) return Exit::success;
    if (report.changes.empty())
      fail(Exit::usage,
           "no configuration that ran in {} has a match, so nothing was compared; run the same "
           "command on the same device for both",
           paths_.front());
    const auto is_worse = [](const Change& change) {
      return change.verdict == "slower" || change.verdict == "failed";
    };
    return std::ranges::any_of(report.changes, is_worse) ? Exit::slowdown : Exit::success;
  }

  std::vector<std::string> paths_;
  bool fail_on_slowdown_ = false;
  double threshold_percent_ = 5;
  ReportFiles files_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace cldyno
