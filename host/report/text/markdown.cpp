// The results table as GitHub's Markdown, for a pull request or a CI summary.

#include "report/text/analysis_tables.hpp"
#include "report/text/phases_text.hpp"
#include "report/text/phrases.hpp"
#include "report/text/recording_text.hpp"
#include "report/text/renderers.hpp"
#include "report/text/tuning_tables.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Names and messages are the user's text, and must not become markup. An underscore within a word
// is none.
std::string markdown_text(const std::string& bytes) {
  const std::string text = trimmed(printable(join(lines_of(bytes), " ")));
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool in_word = at > 0 && is_word(text[at - 1]) && is_word(text[at + 1]);
    if (contains(std::string_view("\\`*[]<>|&~$#"), text[at]) || (text[at] == '_' && !in_word))
      escaped += '\\';
    escaped += text[at];
  }
  return escaped;
}

// As in the text report, a column with nothing under its heading is left out, and a row of one cell
// is a subheading.
std::string markdown_table(const Table& rows, std::string_view alignment) {
  if (rows.size() < 2) return {};
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    const auto filled = [&](const auto& row) {
      return column < row.size() && !row[column].empty();
    };
    if (std::any_of(rows.begin() + 1, rows.end(), filled)) columns.push_back(column);
  }
  std::string text = "\n";
  for (const auto& row : rows) {
    const std::string emphasis = row.size() == 1 ? "**" : "";
    for (const std::size_t column : columns)
      text += column < row.size()
                  ? fmt::format("| {0}{1}{0} ", emphasis, markdown_text(row[column]))
                  : "| ";
    text += "|\n";
    if (&row != rows.data()) continue;
    for (const std::size_t column : columns)
      text += alignment[column] == 'r' ? "| ---: " : "| --- ";
    text += "|\n";
  }
  return text;
}

std::string markdown_list(std::vector<std::string> notes, const Report& report) {
  for (const std::string& notice : report.notices) notes.push_back("Note: " + notice);
  std::erase(notes, "");
  std::string text = notes.empty() ? "" : "\n";
  for (const std::string& note : notes) text += "- " + markdown_text(note) + "\n";
  return text;
}

std::string recording_markdown(const Report& report, const Application& application) {
  std::string text = fmt::format("### {}\n", markdown_text(application_text(application)));
  for (const TitledTable& table : recording_tables(application, 5))
    text += fmt::format("\n#### {}\n", table.title) + markdown_table(table.rows, table.alignment);
  auto notes = capture_paragraphs(application);
  for (const ApplicationFinding& finding : application.findings)
    notes.push_back(finding_text(finding, application.wall_seconds) + " " + finding.next_step);
  return text + markdown_list(notes, report);
}

}  // namespace

std::string render_markdown(const Report& report) {
  if (report.application) return recording_markdown(report, *report.application);
  if (report.results.empty())
    return "### Ceilings\n" +
           markdown_table(peaks_table(report.peaks), "l" + std::string(report.peaks.size(), 'r'));
  std::string text = fmt::format("### {}\n", markdown_text(problem_text(report.results)));
  std::vector<std::string> notes;
  if (report.kind != Report::Kind::changes) {
    text += markdown_table(comparison_table(report), comparison_alignment);
    text += markdown_table(launch_times_table(report.results), launch_times_alignment);
    notes = lines_of(comparison_notes(report));
  }
  text += markdown_table(changes_table(report), "llrrll");
  text += markdown_table(sizes_table(report), sizes_alignment);
  append(notes, overall_lines(report));
  for (const Search& search : report.searches)
    notes.push_back((search.label.empty() ? "Winner: " : "Winner at " + search.label + ": ") +
                    winner_text(report, search));
  for (const Result& result : report.results) {
    if (!succeeded(result.status))
      notes.push_back(configuration_text(result) + ": " + result.message);
  }
  return text + markdown_list(notes, report);
}

}  // namespace cldyno
