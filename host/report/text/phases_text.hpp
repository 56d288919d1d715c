// Where the time went: in the phases of a command, and in the kernels of a sequence.
#pragma once

#include "model/report.hpp"
#include "report/text/table.hpp"

namespace cldyno {

std::vector<Phase> summed_phases(const Report& report);

// The table breaks the wall-clock time down by phase, summed over the configurations.
std::string phases_table(const Report& report);

// This is that table if it was asked for, or if the user has waited long for other work than the
// kernels.
std::string phases_text(const Report& report);

// Returns a row for each timed launch of the results that have several, under a heading row. There
// are no rows if no result has.
Table launch_times_table(const std::vector<Result>& results);
constexpr std::string_view launch_times_alignment = "llrr";

// Returns that table after an empty line, or an empty string.
std::string launch_times_text(const std::vector<Result>& results);

}  // namespace cldyno
