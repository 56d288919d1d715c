// The interface through which the engine lists devices and runs jobs on them.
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
    build,    // open the device of the plan's placement, and build its first program, if any
    compile,  // return that program's binary, ready for the plan's launches
    start,    // build, and run `steps` steps, with nothing checked
    verify,   // launch once, make the plan's checks, and repeat the first for `repeat_seconds`
    sample,   // time `steps` steps from the initial inputs
    sustain,  // repeat `steps` steps for `repeat_seconds` with no pause, and measure the power
    count,    // read the hardware counters over `steps` steps from the initial inputs
    trace,    // run one step on the host, instrumented, in a worker of its own
  };
  Kind kind = Kind::build;
  Plan plan;
  std::int64_t steps = 1;
  bool warm_up = false;       // launch once before the samples
  double repeat_seconds = 0;  // short samples are repeated for this long
  bool read_back = false;     // then summarise the outputs, and write the plan's saves
  bool finite = false;        // on read-back, a NaN or an infinity is a wrong result
  std::int64_t max_repeats = 25;
  SimulatedMachine tracing{};
  // If either of these is set, a new worker is started for this one job.
  std::string driver_cache{};           // the folder in which its driver is to cache
  std::vector<std::string> launcher{};  // the command that starts it
  std::string card{};                   // Device::uuid, if the card's sensors are to be read
  double step_seconds = 0;              // as timed, for `sustain` and `count`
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

  // Returns the OpenCL devices, followed by the OpenMP device.
  virtual Inventory devices() = 0;
  // Returns the OpenMP device alone, without loading any driver.
  virtual Device host() = 0;
  virtual Outcome run(const Job& job, const ProgressListener& listener) = 0;
  // Frees all that earlier jobs hold.
  virtual void release() = 0;
  // Starts opening the device in a new worker, which takes over at the next release().
  virtual void stand_by(const Placement& /*placement*/) {}
};

}  // namespace cldyno
