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
  std::string command = "cldyno";
  for (const std::string& word : report.command) command += " " + shell_word(word);
  Markup body = styled(
      "p", "faint",
      plain("code", command) + fmt::format(" at {}, version {}", report.started, report.version));
  if (report.application) body += recording_of(report, *report.application);
  body += section("Summary", summary_of(report));
  body += section("Speed", speed_bars_of(report));
  body += section("Roofline", rooflines_of(report));
  body += section("Sizes", sweeps_of(report));
  body += section("Tuning", searches_of(report));
  body += section("Source", sources_of(report));
  body += section("Where " + format_seconds(report.wall_seconds) + " went", breakdown_of(report));
  body += section("Timeline", timeline_of(report));
  body += section("Bandwidth", bandwidth_of(report));
  body += section("Output", pictures_of(report));
  body += section("Measured ceilings",
                  table_of(peaks_table(report.peaks), "l" + std::string(report.peaks.size(), 'r')));
  body +=
      styled("details", "card", plain("summary", "As text") + plain("pre", render_text(report)));
  return page_of(title_of(report), body);
}

std::string render_html_text(const std::string& title, const std::string& text) {
  return page_of(title, plain("pre", text));
}

}  // namespace cldyno
