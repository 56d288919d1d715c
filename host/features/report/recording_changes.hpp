// Comparing saved recordings.
#pragma once

#include "model/report.hpp"

namespace cldyno {

// Returns the last recording, with the changes from the first to each later one. `threshold` is the
// smallest change that counts, as a fraction. It throws unless all reports are recordings.
Report compare_recordings(const std::vector<Report>& reports, const std::vector<std::string>& names,
                          double threshold);

}  // namespace cldyno
