// What a result is a result of: the kernel, the device, the problem and the launch.
#pragma once

#include "model/plan.hpp"

namespace cldyno {

// A result has its launches without their arguments.
struct TimedLaunch : Launch {
  std::optional<double> seconds{};  // its own median time per step
};

struct Description {
  [[nodiscard]] std::string name() const { return label.empty() ? kernel : kernel + " " + label; }
  // Returns the seconds per step of each timed launch, if there are several. A kernel function that
  // is launched again is named as in "smooth#2".
  [[nodiscard]] std::vector<std::pair<std::string, double>> launch_times() const;

  std::string id, workload, kernel;
  std::string label;  // the swept values that tell it from others of the same kernel and device
  std::string unit;   // what the workload calls its items
  std::vector<std::string> entries;
  Route route = Route::source;
  std::string reference;                  // what it is verified against
  std::vector<std::string> not_compared;  // the buffers that it writes and that nothing verifies

  Device device;
  std::int64_t threads = 0;
  Placement placement;
  std::int64_t chunks = 1;
  bool cold_caches = false;

  std::string preset;
  std::map<std::string, Number> variables;
  std::vector<std::string> headline;            // the variables that state the problem's size
  std::map<std::string, std::string> inputs;    // the buffers that the user filled
  std::map<std::string, std::int64_t> lengths;  // of those, in elements or structs
  std::int64_t steps = 0;

  std::map<std::string, std::string> params;
  std::vector<std::string> tuned;            // those of the params that a stored winner has set
  std::map<std::string, std::string> flags;  // the given options that change the experiment
  Shape global, local;                       // of the kernel's first launch in a step
  Shape fold;                                // the bricks of its grids, if it has any
  std::vector<std::string> folded;           // those grids
  std::vector<TimedLaunch> launches;

  std::string source_path, source_hash, build_options;
  std::map<std::string, std::string> defines;
  bool flush_denormals = true;
};

}  // namespace cldyno
