// The parts of a recording's report, which the text, the page and Markdown share.
#pragma once

#include "model/report.hpp"
#include "report/text/table.hpp"

namespace cldyno {

struct TitledTable {
  std::string title;
  Table rows;
  std::string alignment;
  std::string remark{};
};

// Returns a line such as "./app 4: exit status 0 after 1.20 s".
std::string application_text(const Application& application);
// Returns the tables that have rows. Each shows at most `most_rows`, and says what it leaves out.
std::vector<TitledTable> recording_tables(const Application& application, std::size_t most_rows,
                                          bool shows_captures = false);
constexpr const char* failures_title = "Failed calls";
constexpr const char* changes_title = "Changes";
constexpr const char* hotspots_title = "Hotspots";
// These return a line, or nothing if there is no such thing.
std::string steady_state_text(const Application& application);
std::string capture_count_text(const Application& application);
// These say what came of --capture and --replace, in a paragraph each.
std::vector<std::string> capture_paragraphs(const Application& application);
std::string finding_text(const ApplicationFinding& finding, double wall_seconds);

// The text is these two. The first does not depend on the captures, and can be shown before them.
std::string render_profile(const Report& report, const Application& application);
std::string render_outcome(const Application& application);

}  // namespace cldyno
