#include "report/text/renderers.hpp"

#include "report/text/recording_text.hpp"

namespace cldyno {

std::string render_text(const Report& report) {
  if (report.application)
    return render_profile(report, *report.application) + render_outcome(*report.application);
  if (report.results.empty()) return render_peaks(report);
  if (!report.searches.empty()) return render_tuning(report);
  switch (report.kind) {
    case Report::Kind::run: return render_run(report);
    case Report::Kind::check: return render_inspection(report);
    case Report::Kind::analysis: return render_analysis(report);
    case Report::Kind::changes: return render_changes(report);
    case Report::Kind::comparison: break;
  }
  return render_comparison(report);
}

}  // namespace cldyno
