// Enqueueing a kernel's launches, and turning their events into a Timing.
#pragma once

#include <deque>

#include "backend/opencl/api.hpp"
#include "backend/opencl/event_log.hpp"
#include "model/executor.hpp"

namespace cldyno {

cl::NDRange range_of(const Shape& sizes);

using Handles = std::function<cl::Memory(const Argument::BufferName&)>;

struct ReadyLaunch {
  void set_arguments(std::int64_t step, const Handles& handles);

  const Launch* launch;
  cl::Kernel kernel;
  std::optional<std::size_t> place;           // among the plan's launches, if there are several
  std::map<cl_uint, cl::Sampler> samplers{};  // by argument
};

// Enqueues the launches of a run of steps, `per_step` of them per step, and sums up their events.
class Launches {
 public:
  Launches(cl::CommandQueue queue, std::int64_t per_step, const Executor::StepDone& step_done,
           EventLog& log);

  cl::Event enqueue(ReadyLaunch& ready, std::int64_t step, const Handles& handles,
                    const std::vector<cl::Event>& after = {});
  // Waits for them all. If the events' times are impossible, the host's clock stands in for them.
  Timing finish();

 private:
  struct Pending {
    const Launch* launch;
    std::optional<std::size_t> place;
    double enqueued_seconds;
    bool completes;  // it is the launch's last piece
    cl::Event event{};
  };

  cl::Event enqueue_piece(const ReadyLaunch& ready, std::int64_t number,
                          const std::vector<cl::Event>& after);
  void retire_oldest();
  void retire_all();

  cl::CommandQueue queue_;
  std::int64_t per_step_;
  const Executor::StepDone& step_done_;
  EventLog& log_;
  std::deque<Pending> pending_;
  std::int64_t retired_ = 0;
  bool started_ = false;
  TimedBatch batch_{.start = CL_ULONG_MAX};
  Timing timing_;
};

}  // namespace cldyno
