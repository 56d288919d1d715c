// Ceilings, traffic and accesses as tables, for the terminal and for pages.
#pragma once

#include "model/report.hpp"
#include "report/text/table.hpp"

namespace cldyno {

// Each of these three tables starts with a heading row.
Table peaks_table(const std::vector<Peaks>& all);
Table levels_table(const Result& result, const Roofline& roofline);
constexpr const char* levels_alignment = "lrrrrrrlr";
Table changes_table(const Report& report);

// This table has no heading. It lists the headroom, the utilisation, the operation counts and the
// simulation's assumptions.
Table facts_table(const Result& result, const Analysis& analysis);

// `count` is for one step. It is shown per item if the workload declares items: "61.0 per point".
std::string count_text(const Result& result, double count);
// An access is shown as its kind, buffer and size: "load prev, 4 B".
std::string access_text(const LineAccess& access);
// A pattern reads like "unit stride across work-items, stride 1152 B in its loop, coalesced".
std::string pattern_text(const LineAccess& access);
std::string loop_text(const Loop& loop);
// A gain reads like "estimated speedup 1.5x to 2.0x". The text is empty for a kernel at the
// hardware limit, where there is nothing to fix.
std::string gain_text(const Finding& finding);
// The title is the finding's summary, followed by its gain in parentheses.
std::string finding_title(const Finding& finding);

}  // namespace cldyno
