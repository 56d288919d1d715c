// What follows for a report from a device's ceilings and the work that a workload declares.
#pragma once

#include "engine/execution.hpp"

namespace cldyno {

// Fills in the rates, the arithmetic intensities, the bound and the headroom. The roofline must
// have its FLOPs, and the bytes of each level.
void place_on_roofline(Roofline& roofline, double step_seconds, const Peaks& peaks);

// Returns the ceilings that `peaks` has stored for the execution's device and threads, if any.
std::optional<Peaks> known_peaks(const Execution& execution);

// Adds the ceilings to the report, and gives a measured result its roofline and its fraction of
// the peak.
void add_declared_roofline(const Execution& execution, const Peaks& peaks, Result& result,
                           Report& report);

// Returns the roofline of the declared FLOPs and bytes. All bytes count towards the level of memory
// that holds the working set.
Roofline declared_roofline(const Execution& execution, const Measurement& measured,
                           const Peaks& peaks);

// Adds a notice if a result is far faster than its device can be.
void warn_of_impossible_rates(Report& report);

std::string busy_ceilings_notice(const Peaks& peaks);

// Gives the launches in the timeline their bandwidth, and the report a histogram of it.
void add_bandwidth(Report& report);

}  // namespace cldyno
