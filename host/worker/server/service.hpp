// Handling a worker's requests, in a child process or in the main one.
#pragma once

#include <memory>

#include "model/runner.hpp"
#include "worker/server/harness.hpp"

namespace cldyno {

// A Service uses one device, which its first job decides.
class Service {
 public:
  explicit Service(Heartbeat& heartbeat) : monitor_(heartbeat) {}

  // Lists the OpenCL devices, without the OpenMP one.
  Inventory devices();
  // Runs a job. A kernel's failure is in the outcome; only mistakes in the command and faults of
  // the machine are thrown.
  Outcome run(const Job& job);

 private:
  void open(const Placement& placement);

  Monitor monitor_;
  std::unique_ptr<Executor> executor_, resident_;
  std::unique_ptr<Harness> harness_;
};

// Serves queries, and then exits. It returns only if this process was not started as a worker, and
// so lacks the descriptors.
void serve_parent();

}  // namespace cldyno
