#include "report/html/page.hpp"

#include "report/html/sections.hpp"
#include "report/html/style.hpp"
#include "report/text/analysis_tables.hpp"
#include "report/text/phrases.hpp"
#include "report/text/recording_text.hpp"
#include "report/text/renderers.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

std::string page_of(const std::string& title, const Markup& body) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
      "'unsafe-inline'; img-src data:\">\n"
      "{}\n<style>{}</style>\n</head>\n{}\n</html>\n",
      plain("title", "cldyno: " + title).html(), page_style,
      plain("body", plain("main", plain("h1", title) + body)).html());
}

// An Outline collects the sections that have content, and a link to each.
struct Outline {
  void add(const std::string& title, const Markup& content) {
    if (content.empty()) return;
    const std::string id = join(words_of(lowercase(title)), "-");
    links += tag("a", {{"href", "#" + id}}, title);
    body += tag("div", {{"id", id}}, section(title, content));
  }

  Markup links, body;
};

// With several configurations, each gets a card, and only the first is open.
Markup for_each_analysis(const Report& report,
                         Markup (*part)(const Result&, const Analysis&, std::size_t)) {
  Markup all;
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    const Result& result = report.results[i];
    if (!result.analysis) continue;
    const Markup content = part(result, *result.analysis, i);
    all +=
        report.results.size() == 1
            ? content
            : folded(plain("b", configuration_text(result)) + " on " + device_text(result.device),
                     content, all.empty());
  }
  return all;
}

Markup recording_of(const Report& report, const Application& application) {
  constexpr std::size_t most_bars = 12;
  Markup all = plain("p", application_text(application));
  for (const std::string& notice : report.notices) all += remark("Note: " + notice);
  for (const std::string& paragraph : capture_paragraphs(application))
    all += styled("p", "card", paragraph);
  Markup bars;
  for (std::size_t i = 0; i < std::min(most_bars, application.kernels.size()); ++i) {
    const Hotspot& kernel = application.kernels[i];
    bars += bar(kernel.name, kernel.share.value_or(0), format_seconds(kernel.seconds), "launch");
  }
  all += section("Device time by kernel", bars);
  Markup findings;
  for (const ApplicationFinding& finding : application.findings)
    findings += styled("div", "card",
                       plain("p", finding_text(finding, application.wall_seconds)) +
                           styled("p", "next", finding.next_step));
  all += section("Findings", findings);
  for (const TitledTable& table : recording_tables(application, 25))
    all += section(table.title, table_of(table.rows, table.alignment) +
                                    (table.remark.empty() ? Markup() : remark(table.remark)));
  return all;
}

std::string title_of(const Report& report) {
  if (!report.application)
    return report.results.empty() ? "ceilings" : problem_text(report.results);
  const auto& command = report.application->command;
  return "recording of " + (command.empty() ? "an application" : command.front());
}

}  // namespace

std::string render_html(const Report& report) {
  const std::string command = "cldyno " + shell_line(report.command);
  Markup body = styled(
      "p", "faint",
      plain("code", command) + fmt::format(" at {}, version {}", report.started, report.version));
  Outline outline;
  if (report.application) outline.body += recording_of(report, *report.application);
  outline.add("Summary", summary_of(report));
  if (report.kind != Report::Kind::analysis || report.results.size() > 1)
    outline.add("Speed", speed_bars_of(report));
  outline.add("Hot lines", for_each_analysis(report, hot_lines_of));
  outline.add("Memory", for_each_analysis(report, memory_of));
  outline.add("Roofline", rooflines_of(report));
  outline.add("Sizes", sweeps_of(report));
  outline.add("Tuning", searches_of(report));
  outline.add("Source", for_each_analysis(report, source_of));
  outline.add("Output", pictures_of(report));
  const std::string wall = "Where " + format_seconds(report.wall_seconds) + " went";
  // In a recording, the phases and the timeline are the application's.
  if (report.application) {
    outline.add(wall, breakdown_of(report));
    outline.add("Timeline", timeline_of(report));
  }
  Markup rest;
  if (!report.peaks.empty())
    rest = folded("Measured ceilings",
                  table_of(peaks_table(report.peaks), "l" + std::string(report.peaks.size(), 'r')),
                  report.results.empty());
  rest += folded("Bandwidth", bandwidth_of(report)) +
          folded("As text", plain("pre", render_text(report)));
  if (!report.application)
    rest += folded("Timeline", timeline_of(report)) + folded(wall, breakdown_of(report));
  outline.add("About this run", rest);
  body += plain("nav", outline.links) + outline.body;
  return page_of(title_of(report), body);
}

std::string render_html_text(const std::string& title, const std::string& text) {
  return page_of(title, plain("pre", text));
}

}  // namespace cldyno
