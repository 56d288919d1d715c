// From an experiment's axes to a configuration for each combination of their values.
#pragma once

#include "engine/expand/experiment.hpp"

namespace cldyno {

// `base` has its workload, kernel and device. `kernels` are all those of the experiment: a -D that
// others use and this kernel does not is left out for it.
std::vector<Configuration> sweep(const Experiment& experiment, const Configuration& base,
                                 const std::vector<Kernel>& kernels, Notices& notices);

// Sets a macro as -D does.
void set_define(Configuration& configuration, const std::string& name, const Value& value);

}  // namespace cldyno
