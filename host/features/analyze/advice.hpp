// Advice on what to optimise next in a configuration.
#pragma once

#include "model/report.hpp"

namespace cldyno {

// Findings about the kernel come first, and then overheads such as build time and transfers. Each
// set is sorted by estimated speedup. A result with a measurement, a roofline and an analysis gets
// at least one finding.
std::vector<Finding> advise(const Result& result, const Peaks& peaks);

}  // namespace cldyno
