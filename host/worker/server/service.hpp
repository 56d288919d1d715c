// What a worker does with a request, wherever it runs.
#pragma once

#include <memory>

#include "model/runner.hpp"
#include "worker/server/harness.hpp"

namespace cldyno {

// The first job decides its device.
class Service {
 public:
  explicit Service(Heartbeat& heartbeat) : monitor_(heartbeat) {}

  // OpenCL's alone.
  Inventory devices();
  // Throws only for mistakes in the command, and for faults of the machine.
  Outcome run(const Job& job);

 private:
  void open(const Placement& placement);

  Monitor monitor_;
  std::unique_ptr<Executor> executor_, resident_;
  std::unique_ptr<Harness> harness_;
};

}  // namespace cldyno
