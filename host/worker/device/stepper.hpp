// Launching a plan on one executor, under the time limit, with the inputs restored on request.
#pragma once

#include <map>
#include <set>

#include "support/pages.hpp"
#include "worker/device/buffer_reader.hpp"

namespace cldyno {

// Inputs keeps a device's buffers allocated, and restores their initial values.
class Inputs {
 public:
  enum class Purpose {
    first_run,  // write-only buffers are not filled, since nothing looks at the outputs
    verification,
    sample,  // small buffers are kept on the host, since copying is faster than computing
  };

  Inputs(Executor& executor, Monitor& monitor) : executor_(executor), monitor_(monitor) {}

  // Allocates the plan's buffers, unless the device has them already.
  void allocate(const Plan& plan);
  // Writes the initial values to each buffer that does not already hold them.
  void restore(const std::vector<Buffer>& buffers, Purpose purpose);
  // Marks the buffers that kernels write as needing a restore. Call it before launching.
  void forget_written(const std::vector<Buffer>& buffers);
  // Frees the device's buffers and the host's copies.
  void release();
  // This is release(), unless the buffers are so small that only allocating them again would
  // matter.
  void make_room();

 private:
  Executor::Visitor source(const std::vector<Buffer>& buffers, const Buffer& buffer,
                           const std::string& key, bool often);

  Executor& executor_;
  Monitor& monitor_;
  std::string allocated_;  // which buffers exist
  std::int64_t allocated_bytes_ = 0;
  std::map<std::string, std::string> contents_;  // the content key of each unchanged buffer
  std::set<std::string> uploaded_;               // the content keys uploaded since the allocation
  std::map<std::string, Pages> copies_;          // by content key
};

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
  // Allocates the plan, and restores `buffers` as the state before the step `first`. For step 0 it
  // then runs the launches that come before that step.
  void rewind(const Plan& plan, const std::vector<Buffer>& buffers, Inputs::Purpose purpose,
              std::int64_t first = 0);
  // Throws if anything has been written outside the plan's buffers.
  void check_guards(const Plan& plan);
  [[nodiscard]] BufferReader reader() const { return device_reader(executor, monitor_); }

  Executor& executor;
  Inputs inputs;

 private:
  Monitor& monitor_;
};

}  // namespace cldyno
