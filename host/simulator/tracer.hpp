// Running one step of a plan on the host, instrumented, with its real inputs and at its real size.
#pragma once

#include "model/plan.hpp"
#include "model/trace.hpp"

namespace cldyno {

// Traces one step. The programs of an OpenCL plan must have their sources.
Trace trace_step(const Plan& plan, const SimulatedMachine& machine);

}  // namespace cldyno
