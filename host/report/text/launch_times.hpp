// The times of the kernels of a sequence, for every format.
#pragma once

#include "model/report.hpp"
#include "report/text/table.hpp"

namespace cldyno {

// Returns a row for each timed launch of the results that have several, under a heading row. There
// are no rows if no result has.
Table launch_times_table(const std::vector<Result>& results);
constexpr std::string_view launch_times_alignment = "llrr";

// Returns that table after an empty line, or an empty string.
std::string launch_times_text(const std::vector<Result>& results);

}  // namespace cldyno
