// From a result's simulation to its roofline and its findings.
#pragma once

#include "engine/execution.hpp"
#include "model/report.hpp"

namespace cldyno {

// The result has its measurement and its analysis. Doubts about the figures become notices.
void explain(const Execution& execution, const Peaks& peaks, Result& result, Notices& notices);

// Does the same for a simulated device, whose `peaks` are from its data sheet.
void explain_without_times(const Execution& execution, const Peaks& peaks, Result& result);

// Findings about the kernel come first, and then overheads such as build time and transfers. Those
// with an estimate are in its order, after any that says that most of the time is unexplained. A
// result with a measurement, a roofline and an analysis gets at least one finding.
std::vector<Finding> advise(const Result& result, const Peaks& peaks);

}  // namespace cldyno
