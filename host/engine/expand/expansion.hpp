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

struct Target {
  std::shared_ptr<const Workload> workload;
  std::vector<KernelChoice> choices;                   // in order, and with `all` spelled out
  std::map<std::string, std::vector<Kernel>> kernels;  // for each named choice
};

Target load_target(const Experiment& experiment);

// This is find_kernels() with the overrides applied.
std::vector<Kernel> kernels_named(const KernelOverrides& overrides, const Workload& workload,
                                  const std::string& name);

// `base` has its workload, kernel and device. `kernels` are all those of the experiment: a -D that
// others use and this kernel does not is left out for it.
std::vector<Configuration> sweep(const Experiment& experiment, const Configuration& base,
                                 const std::vector<Kernel>& kernels, Notices& notices);

// Sets a macro as -D does.
void set_define(Configuration& configuration, const std::string& name, const Value& value);

}  // namespace cldyno
