// The runs that verify a plan, and what their outputs are compared with.
#pragma once

#include "planner/prepared.hpp"
#include "toolchain/llvm/data_flow.hpp"

namespace cldyno {

// Sets the plan's verification runs, its reference and its tolerance. Its arguments must be bound,
// since those decide which buffers go to the device.
void plan_verification(const Configuration& configuration, Scope& scope, Plan& plan,
                       Notices& notices);

// Returns `prepared`, expecting what its function returns for the inputs of `bound`. The function
// is called once for each problem, since `known` keeps what it has returned.
Prepared with_function_outputs(Prepared prepared, const Plan& bound,
                               std::map<std::string, Bindings>& known, Notices& notices);

// This is a further step, in which integer inputs that are no indices get large and negative
// values.
struct IntegerProbe {
  std::vector<std::string> inputs;  // the buffers that get other values; empty if there is no probe
  std::vector<Buffer> buffers;      // all of the plan's, with the probe's fills
  Notices notices;
};

// This returns where the values of a launch's arguments go, or null if that cannot be traced.
using FlowOfLaunch = std::function<const DataFlow*(const Launch&)>;

IntegerProbe plan_integer_probe(const Configuration& configuration, const Plan& plan,
                                const FlowOfLaunch& flow_of);

}  // namespace cldyno
