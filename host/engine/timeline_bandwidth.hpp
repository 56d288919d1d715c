// The bandwidth of each launch in a timeline.
#pragma once

#include "model/report.hpp"

namespace cldyno {

// Gives the launches in the timeline their bandwidth, and the report a histogram of it.
void add_bandwidth(Report& report);

}  // namespace cldyno
