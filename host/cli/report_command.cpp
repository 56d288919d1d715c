// The options of `report`, and its exit status.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"
#include "cli/gates.hpp"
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
    options.flag("--fail-on-slowdown", gates_.fail_on_slowdown,
                 "Exit with 7 if a configuration is slower, or no longer runs");
    options.amount("--threshold", "PERCENT", gates_.threshold_percent,
                   "The smallest difference that counts (default 5)");
    options.flag("--across-devices", across_devices_,
                 "Match results even if their devices or drivers differ");
    options.flag("--strict", gates_.strict,
                 "Exit with 8 if anything is unverified, inconclusive or missing");
    options.phases(files_);
    options.report_files(files_);
    options.exported_winners(files_);
    return *command.footer(report_examples);
  }

  Exit run(const Words& words) override {
    if (gates_.fail_on_slowdown && paths_.size() < 2)
      fail(Exit::usage, "--fail-on-slowdown compares results; give the old file, then the new one");
    const Outputs outputs(files_, words);
    const std::vector<Report> reports = transformed(paths_, load_saved);
    Report searches;
    for (std::size_t i = 0; !files_.winners.empty() && i < reports.size(); ++i) {
      if (reports[i].searches.empty())
        fail(Exit::usage, "--export: {} holds no search; give files from `cldyno tune --json`",
             paths_[i]);
      searches.add_searches(reports[i]);
    }
    const Report report = reports.size() == 1 ? reports.front() : compared(reports);
    for (const std::string& notice : report.notices) print_notice(notice);
    outputs.finish(report);
    if (reports.size() > 1) outputs.export_winners(searches);
    if (gates_.fail_on_slowdown && report.changes.empty() && !report.application)
      fail(Exit::usage,
           "no configuration that ran in {} has a match, so nothing was compared; run the same "
           "command on the same device for both, or give --across-devices",
           paths_.front());
    return gates_.exit_for(report, Exit::success);
  }

  [[nodiscard]] Report compared(const std::vector<Report>& reports) const {
    const double threshold = gates_.threshold_percent / 100;
    if (std::ranges::any_of(reports,
                            [](const Report& each) { return each.application.has_value(); }))
      return compare_recordings(reports, paths_, threshold);
    return compare_reports(reports, paths_, {threshold, across_devices_});
  }

  std::vector<std::string> paths_;
  bool across_devices_ = false;
  Gates gates_;
  ReportFiles files_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace cldyno
