// Running as much of one configuration in the Oclgrind simulator as a budget allows.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

Plan plan_for_oclgrind(Session& session, const Execution& execution);

// The simulator's detector of races needs some 80 bytes for each byte of the buffers.
constexpr double max_raced_bytes = 48 << 20;
bool can_find_races(const Execution& execution);

// The execution fails if there are faults. If it fails for another reason, nothing is returned.
std::optional<Inspection> inspect(Session& session, Execution& execution, double budget_seconds);

}  // namespace cldyno
