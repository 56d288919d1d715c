// `peaks`: a device's ceilings, measured by probes that run like any other kernel.
#pragma once

#include "engine/expand/device_choice.hpp"
#include "engine/session.hpp"

namespace cldyno {

struct PeaksOptions {
  std::int64_t threads = 0;  // 0 for the whole device
  double timeout_seconds = 60;
  // The user is waiting for something else, so fewer samples are taken, and no transfers that the
  // device does not need.
  bool brief = false;
};

// Measures the ceilings, stores them, and returns those that are now in force. A probe that fails
// gives a notice and no ceiling.
Peaks measure_peaks(Session& session, const Device& device, const PeaksOptions& options);

// With no choices, it measures the best device and OpenMP.
Report run_peaks(Session& session, const std::vector<DeviceChoice>& choices,
                 const PeaksOptions& options);

}  // namespace cldyno
