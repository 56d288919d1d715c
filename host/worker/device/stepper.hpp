// Launching a plan on one executor, under the time limit, with the inputs restored on request.
#pragma once

#include "worker/device/buffer_reader.hpp"
#include "worker/device/inputs.hpp"
#include "worker/device/monitor.hpp"

namespace cldyno {

class Stepper {
 public:
  Stepper(Executor& device, Monitor& monitor)
      : executor(device), inputs(device, monitor), monitor_(monitor) {}

  Signature build(const Program& program);
  // Builds the programs of the plan's launches.
  void build(const Plan& plan);
  Timing advance(const Plan& plan, const Stage& stage);
  // Runs the launches that come before the first step, or those after the last.
  void run_once(const Plan& plan, When when);
  // Allocates the plan, restores `buffers`, and runs the launches that come before the first step.
  void rewind(const Plan& plan, const std::vector<Buffer>& buffers, Inputs::Purpose purpose);
  // Throws if anything has been written outside the plan's buffers.
  void check_guards(const Plan& plan);
  [[nodiscard]] BufferReader reader() const { return device_reader(executor, monitor_); }

  Executor& executor;
  Inputs inputs;

 private:
  Monitor& monitor_;
};

}  // namespace cldyno
