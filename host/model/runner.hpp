// The interface through which the engine lists devices and runs jobs on them.
#pragma once

#include <functional>
#include <string>

#include "model/job.hpp"

namespace cldyno {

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
  // Starts a job whose outcome is not needed, and does not wait for it. It may do nothing.
  virtual void begin(const Job& /*job*/) {}
  // Frees all that earlier jobs hold on devices. The simulator keeps its code.
  virtual void release() = 0;
  // Starts opening the device in a new worker, which takes over at the next release().
  virtual void stand_by(const Placement& /*placement*/) {}
};

}  // namespace cldyno
