// What a study needs from the world: devices, and jobs done on them.
#pragma once

#include <functional>
#include <string>

#include "model/device.hpp"
#include "model/outcome.hpp"
#include "model/plan.hpp"

namespace cldyno {

// A job carries all that it needs, so that a new worker can take over after any failure.
struct Job {
  enum class Kind {
    build,    // only the plan's placement and first program are read
    compile,  // give that program's binary, ready for the plan's launches
    start,    // build, and run `steps` steps, with nothing checked
    verify,   // launch once, then make the plan's checks
    sample,   // time `steps` steps from the initial inputs
    trace,    // run one step on the host, instrumented, in a worker of its own
  };
  Kind kind = Kind::build;
  Plan plan;
  std::int64_t steps = 1;
  bool warm_up = false;       // launch once before the samples
  double repeat_seconds = 0;  // short samples are repeated for this long
  bool read_back = false;     // then summarise the outputs, and write the plan's saves
  bool finite = false;        // there, a NaN or an infinity is a wrong result
  SimulatedMachine tracing{};
  // With either of these, a new worker does this one job.
  std::string driver_cache{};           // the folder in which its driver is to cache
  std::vector<std::string> launcher{};  // the command that starts it
};

struct Progress {
  std::string phase;
  std::int64_t done = 0, total = 0;
};
using ProgressListener = std::function<void(const Progress&)>;

class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  // The OpenCL devices, then OpenMP.
  virtual Inventory devices() = 0;
  // OpenMP alone, without loading any driver.
  virtual Device host() = 0;
  virtual Outcome run(const Job& job, const ProgressListener& listener) = 0;
  // Frees all that earlier jobs hold.
  virtual void release() = 0;
};

}  // namespace cldyno
