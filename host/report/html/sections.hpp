// The parts of a report's page. Each is empty if the report has no data for it.
#pragma once

#include "model/report.hpp"
#include "report/html/markup.hpp"

namespace cldyno {

Markup summary_of(const Report& report);
Markup speed_bars_of(const Report& report);
Markup rooflines_of(const Report& report);
Markup sweeps_of(const Report& report);
Markup searches_of(const Report& report);
Markup breakdown_of(const Report& report);
Markup timeline_of(const Report& report);
Markup bandwidth_of(const Report& report);
Markup pictures_of(const Report& report);

// These are a recording's.
Markup hotspots_of(const Application& application);
Markup findings_of(const Application& application);
// The page must also have timeline_script.
Markup zoomed_timeline_of(const Report& report, const Application& application);
Markup outcomes_of(const Application& application);
std::vector<std::pair<std::string, Markup>> other_tables_of(const Application& application);
std::string recording_phase_colour(const std::string& phase);

// These show one analysed result. `index` is its place in the report, which keeps anchors apart.
Markup hot_lines_of(const Result& result, const Analysis& analysis, std::size_t index);
Markup memory_of(const Result& result, const Analysis& analysis, std::size_t index);
Markup source_of(const Result& result, const Analysis& analysis, std::size_t index);

}  // namespace cldyno
