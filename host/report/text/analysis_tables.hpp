// Ceilings, traffic and accesses as tables, for the terminal and for pages.
#pragma once

#include "model/report.hpp"
#include "report/text/table.hpp"

namespace cldyno {

// Each of these has a heading row.
Table peaks_table(const std::vector<Peaks>& all);
Table levels_table(const Result& result, const Roofline& roofline);
Table changes_table(const Report& report);

// Names and values: what was counted, what is busy, and what the simulation assumed.
Table facts_table(const Result& result, const Analysis& analysis);

// Of a step, for each item where the workload has items: "61.0 a point".
std::string count_text(const Result& result, double count);
// "load prev, 4 B"
std::string access_text(const LineAccess& access);
// "unit stride across items, stride 1152 B in its loop, coalesced"
std::string pattern_text(const LineAccess& access);
std::string loop_text(const Loop& loop);
std::string gain_text(const Finding& finding);

}  // namespace cldyno
