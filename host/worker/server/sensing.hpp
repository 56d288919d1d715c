// The jobs that run a kernel for the sake of a card's sensors. Nothing in them is timed or
// verified.
#pragma once

#include "model/runner.hpp"
#include "worker/server/stepper.hpp"

namespace cldyno {

std::optional<Draw> sustain_steps(Stepper& stepper, const Job& job);

// If the counters cannot be read, the outcome's message says why.
void count_steps(Stepper& stepper, const Job& job, Outcome& outcome);

}  // namespace cldyno
