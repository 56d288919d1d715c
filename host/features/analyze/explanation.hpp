// From a result's simulation to its roofline and its findings.
#pragma once

#include "engine/execution.hpp"

namespace cldyno {

// The result has its measurement and its analysis. Doubts about the figures become notices.
void explain(const Execution& execution, const Peaks& peaks, Result& result, Notices& notices);

// Does the same for a simulated device, whose `peaks` are from its data sheet.
void explain_without_times(const Execution& execution, const Peaks& peaks, Result& result);

}  // namespace cldyno
