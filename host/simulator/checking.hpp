// Running a plan on the host under the checker.
#pragma once

#include "model/executor.hpp"
#include "model/job.hpp"

namespace cldyno {

// A Checker is also a device, which runs kernels in the same way and looks for no faults. It keeps
// the code that it has compiled.
class Checker : public Executor {
 public:
  // The plan's programs must have their sources, and the signatures of what it launches.
  virtual Inspection check(const CheckJob& job) = 0;
};

std::unique_ptr<Checker> make_checker(const double& timeout_seconds);

}  // namespace cldyno
