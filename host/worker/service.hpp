// What a worker does with a request, wherever it runs.
#pragma once

#include <memory>

#include "measure/bench.hpp"
#include "model/runner.hpp"

namespace cldyno {

// The first job decides its device.
class Service {
 public:
  explicit Service(Pulse& pulse) : monitor_(pulse) {}

  // OpenCL's alone.
  Inventory devices();
  // Throws only for mistakes in the command, and for faults of the machine.
  Outcome run(const Job& job);

 private:
  void open(const Placement& placement);

  Monitor monitor_;
  std::unique_ptr<Executor> executor_, resident_;
  std::unique_ptr<Bench> bench_;
};

}  // namespace cldyno
