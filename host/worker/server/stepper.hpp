// Launching a plan on one executor, under the time limit, with the inputs put back on request.
#pragma once

#include "worker/server/inputs.hpp"
#include "worker/server/monitor.hpp"

namespace cldyno {

class Stepper {
 public:
  Stepper(Executor& device, Monitor& monitor)
      : executor(device), inputs(device, monitor), monitor_(monitor) {}

  // Builds the programs of the plan's launches, or else its first. Returns the last one's
  // signature.
  Signature build(const Plan& plan);
  Timing advance(const Plan& plan, const Stage& stage);
  // The launches that run before the first step, or after the last.
  void run_once(const Plan& plan, When when);
  // Throws if anything has been written outside the plan's buffers.
  void check_guards(const Plan& plan);

  Executor& executor;
  Inputs inputs;

 private:
  Monitor& monitor_;
};

}  // namespace cldyno
