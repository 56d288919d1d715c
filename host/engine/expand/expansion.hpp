// From an experiment to its configurations: devices x kernels x swept values.
#pragma once

#include "engine/expand/experiment.hpp"
#include "engine/session.hpp"

namespace cldyno {

// Returns at least one configuration. It asks the session's runner for the devices, unless `only`
// is the one device to use.
std::vector<Configuration> expand(Session& session, const Experiment& experiment,
                                  const std::optional<Device>& only = {});

// Returns the configurations that measure the peak bandwidth which bounds a prepared one.
std::vector<Configuration> limit_configurations(const Prepared& prepared);

}  // namespace cldyno
