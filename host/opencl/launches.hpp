// Enqueueing a kernel's launches, and turning their events into a Timing.
#pragma once

#include <deque>

#include "model/executor.hpp"
#include "opencl/api.hpp"

namespace cldyno {

class Launches {
 public:
  Launches(cl::CommandQueue queue, cl::Kernel kernel, const Executor::StepDone& step_done)
      : queue_(std::move(queue)), kernel_(std::move(kernel)), step_done_(step_done) {}

  using Handles = std::function<cl::Buffer(const std::string& buffer)>;

  cl::Event enqueue(const Launch& launch, const Handles& handles,
                    const std::vector<cl::Event>& after = {});
  Timing finish();

 private:
  void retire_oldest();

  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  const Executor::StepDone& step_done_;
  std::deque<cl::Event> pending_;
  std::int64_t retired_ = 0;
  cl_ulong first_start_ = 0, last_end_ = 0;
  Timing timing_;
};

}  // namespace cldyno
