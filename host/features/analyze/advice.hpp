// Advice on what to optimise next in a configuration.
#pragma once

#include "model/report.hpp"

namespace cldyno {

// Findings about the kernel come first, and then overheads such as build time and transfers. Those
// with an estimate are in its order, after any that says that most of the time is unexplained. A
// result with a measurement, a roofline and an analysis gets at least one finding.
std::vector<Finding> advise(const Result& result, const Peaks& peaks);

}  // namespace cldyno
