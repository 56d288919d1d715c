#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "features/report/changes.hpp"
#include "report/json/json.hpp"

namespace cldyno {

Exit report_command(const Invocation& invocation) {
  const auto& paths = invocation.reports;
  if (invocation.fail_on_slowdown && paths.size() < 2)
    fail(Exit::usage, "--fail-on-slowdown compares results; give the old file, then the new one");
  const Outputs outputs(invocation);
  std::vector<Report> reports(paths.size());
  std::ranges::transform(paths, reports.begin(), load_report);
  const Report report = reports.size() == 1
                            ? reports.front()
                            : compare_reports(reports, paths, invocation.threshold_percent / 100);
  for (const std::string& notice : report.notices) print_notice(notice);
  outputs.finish(report);
  if (!invocation.fail_on_slowdown) return Exit::success;
  if (report.changes.empty())
    fail(Exit::usage,
         "no row that ran in {} has a match, so nothing was compared; run the same command on the "
         "same device for both",
         paths.front());
  const auto is_worse = [](const Change& change) {
    return change.verdict == "slower" || change.verdict == "failed";
  };
  return std::ranges::any_of(report.changes, is_worse) ? Exit::slowdown : Exit::success;
}

}  // namespace cldyno
