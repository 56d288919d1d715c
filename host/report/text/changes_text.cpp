// The output of `report` when it compares several files.
#include "report/text/analysis_tables.hpp"
#include "report/text/phrases.hpp"
#include "report/text/renderers.hpp"
#include "support/units.hpp"

namespace cldyno {

Table changes_table(const Report& report) {
  Table table{{"kernel", "device", "before", "after", "speedup (99% CI)", "verdict"}};
  const auto time_text = [](const Result& result) {
    if (!result.measurement) return name_of(result.status);
    return format_seconds(result.placement.end_to_end ? result.measurement->seconds.end_to_end
                                                      : result.measurement->step_seconds);
  };
  for (const Change& change : report.changes) {
    const Result& before = report.results[change.before];
    const Result& after = report.results[change.after];
    Measurement ratio;
    ratio.speedup = change.speedup;
    ratio.speedup_low = change.low;
    ratio.speedup_high = change.high;
    table.push_back(
        {(before.kernel == after.kernel ? "" : before.kernel + " to ") + configuration_text(after),
         (before.device.type == after.device.type ? "" : name_of(before.device.type) + " to ") +
             name_of(after.device.type),
         time_text(before), time_text(after), speedup_text(ratio),
         name_of(change.verdict) +
             (before.params == after.params || report.kind != Report::Kind::changes
                  ? ""
                  : ", with different parameters")});
  }
  return table;
}

std::string render_changes(const Report& report) {
  std::string text = problem_text(report.results) + "\n\n";
  if (!report.changes.empty()) text += render_table(changes_table(report), "llrrll");
  Table unmatched{{"unmatched", "device", "result"}};
  std::vector<bool> matched(report.results.size());
  for (const Change& change : report.changes) matched[change.before] = matched[change.after] = true;
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    if (matched[i]) continue;
    const Result& result = report.results[i];
    unmatched.push_back(
        {configuration_text(result), device_text(result.device),
         result.measurement ? speed_text(result, *result.measurement) : name_of(result.status)});
  }
  return unmatched.size() == 1
             ? text
             : text + (report.changes.empty() ? "" : "\n") + render_table(unmatched, "lll") +
                   "Configurations match if they have the same kernel, device, threads and "
                   "values.\n--across-devices lets the device and the threads differ.\n";
}

}  // namespace cldyno
