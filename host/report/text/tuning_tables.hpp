// The tables of `tune` that the text, Markdown and the page share.
#pragma once

#include "model/report.hpp"
#include "report/text/table.hpp"

namespace cldyno {

// Each table is empty if the report has nothing for it.
Table effects_table(const Search& search);
constexpr std::string_view effects_alignment = "lrrll";
constexpr const char* effects_remark =
    "The variance is that of the trials' times; interactions and noise make up the rest.\n"
    "A parameter has 0% if chance would explain as much.";

// This has a row for each search, if there are several sizes.
Table sizes_table(const Report& report);
constexpr std::string_view sizes_alignment = "lllrrr";
// Returns a sentence for each device that names its best single configuration over all sizes.
std::vector<std::string> overall_lines(const Report& report);

// Returns the winner's values, or why there is none if a rival is unbeaten.
std::string winner_text(const Report& report, const Search& search);
// Returns the label of the rival that the search's speedups are over, or an empty string.
std::string baseline_label(const Report& report, const Search& search);
// Returns the winner's speedup over that rival, as a phrase, or an empty string.
std::string winner_gain_text(const Report& report, const Search& search);

// Returns the device, and the size if there are several.
std::string search_title(const Search& search);

}  // namespace cldyno
