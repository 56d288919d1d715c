// From the command's TARGET and --kernel options to a workload and kernels.
#pragma once

#include "engine/experiment.hpp"
#include "model/workload.hpp"

namespace cldyno {

// Stands for the workload's choice for a device.
constexpr std::string_view fastest = "fastest";

struct Target {
  std::shared_ptr<const Workload> workload;
  std::vector<std::string> names;                      // of the kernels to run, in order
  std::map<std::string, std::vector<Kernel>> kernels;  // for each of those but `fastest`
};

Target load_target(const Request& request);

// With the options applied.
std::vector<Kernel> kernels_named(const Request& request, const Workload& workload,
                                  const std::string& name);

}  // namespace cldyno
