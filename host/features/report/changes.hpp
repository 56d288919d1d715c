// Comparing saved reports with each other.
#pragma once

#include "model/report.hpp"

namespace cldyno {

// This merges the reports, and matches each later configuration with the same one in the first
// report. A change counts if it exceeds `threshold` (0.05 for 5%) and the speedup's confidence
// interval excludes 1.
Report compare_reports(const std::vector<Report>& reports, const std::vector<std::string>& names,
                       double threshold);

}  // namespace cldyno
