// `check`: each configuration is planned for a device, and run in the simulator under the checker.
#pragma once

#include "engine/expand/experiment.hpp"
#include "engine/session.hpp"

namespace cldyno {

struct CheckOptions {
  double budget_seconds = 10;  // of simulation per configuration
};

Report run_check(Session& session, Experiment experiment, const CheckOptions& options);

}  // namespace cldyno
