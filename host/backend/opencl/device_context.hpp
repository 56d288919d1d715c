// What both OpenCL executors are built on: a device, its context and queue, and built programs.
#pragma once

#include <map>
#include <set>

#include "backend/opencl/compiler.hpp"
#include "backend/opencl/launches.hpp"

namespace cldyno {

class DeviceContext : public Executor {
 public:
  explicit DeviceContext(const Placement& placement);

  [[nodiscard]] std::int64_t compute_units() const override;
  Signature build(const Program& program) override;
  Binary binary(const Program& program, const std::vector<Launch>& launches) override;
  void check_images(const Plan& plan) override;
  std::int64_t sub_group_size(const Plan& plan, const Launch& launch) override;
  void evict_caches(std::int64_t bytes) override;

  std::vector<Span> take_commands() override { return log_.take(); }

 protected:
  EventLog& log() { return log_; }
  // Starts a new batch of commands in the log, at the level of detail that the plan asks for.
  void begin_batch(const Plan& plan) {
    log_.end_batch();
    log_.each_command = plan.each_command;
  }
  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  [[nodiscard]] cl::CommandQueue another_queue() const {
    return {context_, device_, queue_.getInfo<CL_QUEUE_PROPERTIES>()};
  }
  // Returns those of `launches` that run at `when`, each paired with its built kernel.
  [[nodiscard]] std::vector<ReadyLaunch> ready(const Plan& plan,
                                               const std::vector<Launch>& launches,
                                               When when) const;

 private:
  cl::Device device_;
  cl::Context context_;
  EventLog log_;
  cl::CommandQueue queue_;
  std::map<Program, BuiltProgram> programs_;
  std::set<Program> taken_;     // programs whose binary has been read from their handle
  cl::Buffer eviction_buffer_;  // read to evict everything else from the caches
};

// Makes an executor whose buffers stay on the device, and which times only the launches.
std::unique_ptr<Executor> make_resident_executor(const Placement& placement);
// Makes an executor whose buffers are on the host. Each advance() transfers them to the device and
// back, and times that too.
std::unique_ptr<Executor> make_end_to_end_executor(const Placement& placement);

}  // namespace cldyno
