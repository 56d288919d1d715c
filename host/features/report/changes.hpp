// Comparing saved reports.
#pragma once

#include "model/report.hpp"

namespace cldyno {

struct ChangeOptions {
  double threshold = 0.05;      // the smallest change that counts, as a fraction
  bool across_devices = false;  // results match even if their devices or drivers differ
};

// Returns one report with the results of all, and the changes from the first to each later one.
Report compare_reports(const std::vector<Report>& reports, const std::vector<std::string>& names,
                       const ChangeOptions& options);

// Returns the results that ran in the first report, and that a later one lacks.
std::vector<std::size_t> missing_baselines(const Report& compared);

// Returns the last recording, with the changes from the first to each later one. `threshold` is the
// smallest change that counts, as a fraction. It throws unless all reports are recordings.
Report compare_recordings(const std::vector<Report>& reports, const std::vector<std::string>& names,
                          double threshold);

}  // namespace cldyno
