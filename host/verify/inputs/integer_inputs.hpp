// The default fill keeps integers small and positive, since they may be indices. That hides faults
// of sign and width, so those that are no indices get a step with other values.
#pragma once

#include "planner/configuration.hpp"
#include "toolchain/llvm/data_flow.hpp"

namespace cldyno {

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
