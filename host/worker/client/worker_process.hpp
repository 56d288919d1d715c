// The parent's side of one worker: start it, ask it, watch it, end it.
#pragma once

#include <sys/types.h>

#include <memory>

#include "support/files.hpp"
#include "worker/heartbeat.hpp"
#include "worker/protocol.hpp"

namespace cldyno {

class WorkerProcess {
 public:
  // Starts a worker with the environment that jobs like `job` need.
  explicit WorkerProcess(const Job& job);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  // Sends a query, and waits for the reply. If the worker dies or passes its deadline, the reply's
  // outcome says so, and the worker is gone.
  Reply ask(const Query& query, const ProgressListener& listener);

  // Sends a query whose reply is not needed. The next ask() waits for it.
  void tell(const Query& query);

 private:
  Reply await(const Query& query, const ProgressListener& listener);
  // Kills the worker, and returns the status from waitpid.
  int stop();

  pid_t pid_ = 0;
  bool unanswered_ = false;
  Descriptor channel_;
  std::shared_ptr<Heartbeat> heartbeat_;
};

// These word a worker's end by the phase that it was in. `status` is from waitpid.
std::string describe_death(int status, WorkerPhase phase, const Job& job);
std::string describe_timeout(const Heartbeat& last, const Job& job);

}  // namespace cldyno
