// Holding saved reports against each other.
#pragma once

#include "model/report.hpp"

namespace cldyno {

// One report with the rows of all, each matched with its like in the first. A difference counts
// from `threshold`, a share of the time, if the samples bear it out.
Report compare_reports(const std::vector<Report>& reports, const std::vector<std::string>& names,
                       double threshold);

}  // namespace cldyno
