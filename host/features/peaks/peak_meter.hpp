// `peaks`: a device's ceilings, measured by probes that run like any other kernel.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// And stores them. 0 threads: the whole device. A probe that fails gives a notice and no ceiling.
Peaks measure_peaks(Session& session, const Device& device, std::int64_t threads);

Report run_peaks(const Request& request, Runner& runner, const Observer& observer);

}  // namespace cldyno
