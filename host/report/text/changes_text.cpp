// What `report` says of several files.
#include "report/text/analysis_tables.hpp"
#include "report/text/phrases.hpp"
#include "report/text/renderers.hpp"
#include "support/units.hpp"

namespace cldyno {

Table changes_table(const Report& report) {
  Table table{{"kernel", "device", "before", "after", "speed-up (99%)", "verdict"}};
  const auto step = [](const Result& row) {
    if (!row.measurement) return name_of(row.status);
    return format_seconds(row.placement.end_to_end ? row.measurement->seconds.end_to_end
                                                   : row.measurement->step_seconds);
  };
  for (const Change& change : report.changes) {
    const Result& before = report.results[change.before];
    const Result& after = report.results[change.after];
    Measurement ratio;
    ratio.speedup = change.speedup;
    ratio.speedup_low = change.low;
    ratio.speedup_high = change.high;
    table.push_back(
        {(before.kernel == after.kernel ? "" : before.kernel + " to ") + row_text(after),
         name_of(after.device.type), step(before), step(after), speedup_text(ratio),
         change.verdict + (before.params == after.params ? "" : ", with other parameters")});
  }
  return table;
}

std::string render_changes(const Report& report) {
  std::string text = problem_text(report.results) + "\n\n";
  if (!report.changes.empty()) text += render_table(changes_table(report), "llrrll");
  Table alone{{"with no match", "device", "result"}};
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    if (std::ranges::any_of(report.changes, [i](const Change& change) {
          return change.before == i || change.after == i;
        }))
      continue;
    const Result& row = report.results[i];
    alone.push_back({row_text(row), device_text(row.device),
                     row.measurement ? speed_text(row, *row.measurement) : name_of(row.status)});
  }
  return alone.size() == 1
             ? text
             : text + (report.changes.empty() ? "" : "\n") + render_table(alone, "lll") +
                   "Rows match if they have the same kernel, device, threads and values.\n";
}

}  // namespace cldyno
