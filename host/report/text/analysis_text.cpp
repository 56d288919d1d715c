// The reports of `analyze` and of `peaks`.
#include <set>

#include "report/text/analysis_tables.hpp"
#include "report/text/phases_text.hpp"
#include "report/text/phrases.hpp"
#include "report/text/renderers.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr std::size_t shown_accesses = 12;

std::string findings_text(const std::vector<Finding>& findings) {
  std::string text;
  int number = 0;
  for (const Finding& finding : findings) {
    text +=
        fmt::format("{}. {}\n{}{}", ++number, finding_title(finding),
                    wrapped(finding.evidence, "   "), wrapped("Next: " + finding.next_step, "   "));
  }
  return text;
}

// The table lists the accesses that move the most bytes, in source order, and then the loops.
std::string accesses_text(const Result& result, const Trace& trace) {
  std::multiset<double, std::greater<>> sizes;
  for (const LineAccess& access : trace.accesses) sizes.insert(access.bytes());
  const double least =
      sizes.size() > shown_accesses ? *std::next(sizes.begin(), shown_accesses - 1) : 0;
  Table table{{"line", "access", "count", "pattern"}};
  for (const LineAccess& access : trace.accesses) {
    if (access.bytes() >= least && table.size() <= shown_accesses)
      table.push_back({line_text(access.site.file, access.site.line), access_text(access),
                       count_text(result, access.count), pattern_text(access)});
  }
  for (const Loop& loop :
       std::span(trace.loops).first(std::min(shown_accesses, trace.loops.size())))
    table.push_back(
        {line_text(loop.file, loop.line), loop_text(loop), count_text(result, loop.entries)});
  if (std::max(sizes.size(), trace.loops.size()) > shown_accesses)
    table.push_back({"--html and --json list every access and loop."});
  return table.size() > 1 ? "\n" + render_table(table, "llrw") : "";
}

std::string intensity_note(const Roofline& roofline) {
  const auto has_intensity = [](const Level& level) {
    return level.arithmetic_intensity.has_value();
  };
  return std::ranges::any_of(roofline.levels, has_intensity)
             ? "FLOP/byte is the arithmetic intensity at that level of memory.\n"
             : "";
}

std::string explanation_text(const Result& result) {
  std::string title = configuration_text(result);
  for (const std::string& value : words_of(values_text(result.params))) {
    if (!contains(words_of(title), value)) title += " " + value;
  }
  Table head{{"kernel", title},
             {"device", device_text(result.device)},
             {"status", name_of(result.status)}};
  if (result.status == Status::unverified && result.measurement)
    head.back().back() += ": " + unverified_text(result);
  if (!result.analysis || !result.roofline) return render_table(head, "ll");
  if (result.measurement)
    head.push_back({"speed", speed_text(result, *result.measurement) + " (measured)"});
  std::string text =
      render_table(head, "ll") + "\n" + findings_text(result.analysis->findings) + "\n";
  if (const Table levels = levels_table(result, *result.roofline); levels.size() > 1)
    text += render_table(levels, levels_alignment) + intensity_note(*result.roofline) + "\n";
  text += render_table(facts_table(result, *result.analysis), "lw");
  return result.analysis->trace ? text + accesses_text(result, *result.analysis->trace) : text;
}

}  // namespace

std::string render_analysis(const Report& report) {
  const bool timed = report.results.empty() || !report.results.front().device.is_simulated_card();
  std::string text = report.results.size() > 1 && timed ? comparison_text(report)
                                                        : problem_text(report.results) + "\n";
  for (const Result& result : report.results)
    text += (report.results.size() > 1 ? "\n" + std::string(text_columns, '-') : "") + "\n" +
            explanation_text(result);
  return text + phases_text(report);
}

std::string render_peaks(const Report& report) {
  std::string text;
  for (const Peaks& peaks : report.peaks)
    text +=
        fmt::format("{}, {}\n", device_text(peaks.device), units_text(peaks.device, peaks.threads));
  return text + "\n" +
         render_table(peaks_table(report.peaks), "l" + std::string(report.peaks.size(), 'r')) +
         "\nEach ceiling is the best of its samples.\n"
         "run, compare and analyze now compare their results with these ceilings.\n";
}

}  // namespace cldyno
