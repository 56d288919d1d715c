// `analyze`: a comparison whose configurations are also simulated, and placed on the device's
// roofline.
#pragma once

#include "engine/comparison.hpp"
#include "features/analyze/simulated_machine.hpp"

namespace cldyno {

struct AnalyzeOptions {
  ComparisonOptions comparison;
  CacheSizes caches;               // in place of the device's own
  double simulation_seconds = 20;  // per configuration, after which the rest is extrapolated
};

Report run_analysis(Session& session, const Experiment& experiment, const AnalyzeOptions& options);

// Simulates the configurations on a card, and runs nothing. The session's runner is an
// AbsentDevice.
Report run_simulated_analysis(Session& session, Experiment experiment,
                              const AnalyzeOptions& options, const Peaks& card);

}  // namespace cldyno
