// `peaks`: a device's ceilings, measured by probes that run like any other kernel.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/expand/device_choice.hpp"
#include "engine/session.hpp"

namespace cldyno {

struct Probe {
  enum class Kind { arithmetic, memory, transfer, launch };
  Kind kind;
  std::string ceiling, entry;
  std::map<std::string, std::int64_t> variables;
  double work = 0;      // FLOPs or bytes per round of a step
  bool repeats = true;  // more rounds measure the same thing
};

// `units` is the number of compute units in use.
std::vector<Probe> probes_for(const Device& device, std::int64_t units);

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
