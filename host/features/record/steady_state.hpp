// Telling an application's regular work from its start-up and its end.
#pragma once

#include <utility>

#include "features/record/time_bins.hpp"

namespace cldyno {

// Returns the start and the end of the shortest period that has 80% of the launches and of their
// time, extended over pauses like those within it. `launches` counts them by when they ran.
std::pair<double, double> busiest_period(const TimeBins& launches, const TimeBins& kernel_seconds,
                                         double wall_seconds);

}  // namespace cldyno
