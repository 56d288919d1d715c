// `check`: each configuration is planned for its real device, and run in the Oclgrind simulator.
#pragma once

#include "engine/expand/experiment.hpp"
#include "engine/session.hpp"

namespace cldyno {

struct CheckOptions {
  double budget_seconds = 10;  // of simulation per configuration
};

Report run_check(Session& session, Experiment experiment, const CheckOptions& options);

Plan plan_for_oclgrind(Session& session, const Execution& execution);

// The simulator's detector of races needs some 80 bytes for each byte of the buffers.
constexpr double max_raced_bytes = 48 << 20;
bool can_find_races(const Execution& execution);

// Runs as much of the execution in Oclgrind as the budget allows. The execution fails if there are
// faults. If it fails for another reason, nothing is returned.
std::optional<Inspection> inspect(Session& session, Execution& execution, double budget_seconds);

}  // namespace cldyno
