// What to do next about a row.
#pragma once

#include "model/report.hpp"

namespace cldyno {

// First what could speed the kernel up, by its gain; then the costs around it, by theirs. A row
// with a measurement, a roofline and an analysis gets at least one finding.
std::vector<Finding> advise(const Result& result, const Peaks& peaks);

}  // namespace cldyno
