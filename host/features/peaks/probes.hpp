// Which launches of kernels/peaks measure a device's ceilings.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/device.hpp"

namespace cldyno {

struct Probe {
  enum class Kind { arithmetic, memory, transfer, launch };
  Kind kind;
  std::string ceiling, entry;
  std::map<std::string, std::int64_t> variables;
  double work = 0;      // FLOPs or bytes per round of a step
  bool repeats = true;  // more rounds measure the same thing
};

// `units` is the number of compute units in use.
std::vector<Probe> probes_for(const Device& device, std::int64_t units);

}  // namespace cldyno
