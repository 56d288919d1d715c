// A card's hardware counters, through the module that links CUPTI.
#pragma once

#include <functional>

#include "model/sensors.hpp"

namespace cldyno {

// The counters are device-wide, and only some can be sampled together. So the work is run once for
// each pass.
struct CountedWork {
  std::function<void()> prepare;  // this is called before each pass, and is not counted
  std::function<void()> run;
  std::int64_t steps = 1;
  double seconds = 0;               // that `run` is expected to take
  std::int64_t warps_per_core = 0;  // at full occupancy
};

// Throws an Error that says why, if the counters cannot be read.
Counters count_on_card(const std::string& uuid, const CountedWork& work);

}  // namespace cldyno
