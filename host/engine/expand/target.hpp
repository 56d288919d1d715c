// Loading an experiment's workload and kernels, with the user's overrides applied.
#pragma once

#include "engine/expand/experiment.hpp"

namespace cldyno {

struct Target {
  std::shared_ptr<const Workload> workload;
  std::vector<KernelChoice> choices;                   // in order, and with `all` spelled out
  std::map<std::string, std::vector<Kernel>> kernels;  // for each named choice
};

Target load_target(const Experiment& experiment);

// This is find_kernels() with the overrides applied.
std::vector<Kernel> kernels_named(const KernelOverrides& overrides, const Workload& workload,
                                  const std::string& name);

}  // namespace cldyno
