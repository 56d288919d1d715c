#include "report/html/page.hpp"

#include "report/html/sections.hpp"
#include "report/html/style.hpp"
#include "report/html/timeline_script.hpp"
#include "report/text/analysis_tables.hpp"
#include "report/text/phrases.hpp"
#include "report/text/recording_text.hpp"
#include "report/text/renderers.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

std::string page_of(const std::string& title, const Markup& body, const char* script = nullptr) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
      "'unsafe-inline'; img-src data:{}\">\n"
      "{}\n<style>{}</style>\n</head>\n<body>{}{}</body>\n</html>\n",
      script != nullptr ? "; script-src 'unsafe-inline'" : "",
      plain("title", "cldyno: " + title).html(), page_style,
      plain("main", plain("h1", title) + body).html(),
      script != nullptr ? fmt::format("<script>{}</script>", script) : "");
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

Markup command_of(const Report& report) {
  return styled("p", "faint",
                plain("code", "cldyno " + shell_line(report.command)) +
                    fmt::format(" at {}, version {}", report.started, report.version));
}

std::string recording_page(const Report& report, const Application& application) {
  Markup head = command_of(report) +
                plain("p", application_text(application) + ". " + steady_state_text(application));
  for (const std::string& notice : report.notices) head += remark("Note: " + notice);
  Outline outline;
  Markup details;
  for (const auto& [title, table] : other_tables_of(application)) {
    if (title == failures_title || title == changes_title) {
      outline.add(title, table);
    } else {
      details += plain("h3", title) + table;
    }
  }
  // What became of a replacement is the point of such a run.
  if (!application.replacements.empty()) outline.add("Replacements", outcomes_of(application));
  outline.add(hotspots_title, hotspots_of(application));
  outline.add("Findings", findings_of(application));
  const Markup timeline = zoomed_timeline_of(report, application);
  outline.add("Timeline", timeline);
  outline.add("Where " + format_seconds(report.wall_seconds) + " went", breakdown_of(report));
  if (application.replacements.empty()) outline.add("Captures", outcomes_of(application));
  outline.add("Details", details + folded("As text", plain("pre", render_text(report))));
  const auto& command = application.command;
  return page_of("recording of " + (command.empty() ? "an application" : command.front()),
                 head + plain("nav", outline.links) + outline.body,
                 timeline.empty() ? nullptr : timeline_script);
}

}  // namespace

std::string render_html(const Report& report) {
  if (report.application) return recording_page(report, *report.application);
  Outline outline;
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
  Markup rest;
  if (!report.peaks.empty())
    rest = folded("Measured ceilings",
                  table_of(peaks_table(report.peaks), "l" + std::string(report.peaks.size(), 'r')),
                  report.results.empty());
  rest += folded("Bandwidth", bandwidth_of(report)) +
          folded("As text", plain("pre", render_text(report)));
  rest += folded("Timeline", timeline_of(report)) + folded(wall, breakdown_of(report));
  outline.add("About this run", rest);
  return page_of(report.results.empty() ? "ceilings" : problem_text(report.results),
                 command_of(report) + plain("nav", outline.links) + outline.body);
}

std::string render_html_text(const std::string& title, const std::string& text) {
  return page_of(title, plain("pre", text));
}

}  // namespace cldyno
