#include "report/text/renderers.hpp"

namespace cldyno {

std::string render_text(const Report& report) {
  const std::string command = report.command.empty() ? "" : report.command.front();
  if (report.results.empty()) return render_peaks(report);
  if (!report.searches.empty()) return render_tuning(report);
  if (command == "report") return render_changes(report);
  if (command == "check") return render_inspection(report);
  if (command == "analyze") return render_analysis(report);
  return command == "run" ? render_run(report) : render_comparison(report);
}

}  // namespace cldyno
