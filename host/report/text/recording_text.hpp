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
std::vector<TitledTable> recording_tables(const Application& application, std::size_t most_rows);
// These say what came of --capture and --replace, in a paragraph each.
std::vector<std::string> capture_paragraphs(const Application& application);
std::string finding_text(const ApplicationFinding& finding, double wall_seconds);

std::string render_recording(const Report& report, const Application& application);

}  // namespace cldyno
