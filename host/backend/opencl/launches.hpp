// Enqueueing a kernel's launches, and turning their events into a Timing.
#pragma once

#include <deque>

#include "backend/opencl/api.hpp"
#include "model/event_clock.hpp"
#include "model/executor.hpp"

namespace cldyno {

// Drivers time events with clocks of their own. The host reads its clock just before it enqueues a
// command, so each command gives a lower bound on the offset between the two clocks, and the log
// uses the tightest. Clocks drift, so the offset is found again for each batch of commands.
class EventLog {
 public:
  // Records a completed event. `before_seconds` is a host time from before the call that enqueued
  // it. It stands for `count` commands, of which the earlier ones had no event.
  void note(const cl::Event& event, const std::string& queue, const std::string& name,
            double before_seconds, std::int64_t count = 1);
  void end_batch();
  std::vector<Span> take();

  bool each_command = false;
  EventClock clock;  // spans are kept only while it is trusted

 private:
  std::vector<Span> batch_, done_;
  cl_ulong zero_ = 0;
  double offset_seconds_ = 0;
};

constexpr const char* main_queue = "queue";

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

  // Gives an event only to the first launch, to the last of these steps, and to one in `stride`.
  void thin_events(std::int64_t stride, std::int64_t steps);

  // The event is null if the launch has none.
  cl::Event enqueue(ReadyLaunch& ready, std::int64_t step, const Handles& handles,
                    const std::vector<cl::Event>& after = {});
  // Waits for them all. If the events' times are impossible, the host's clock stands in for them.
  Timing finish();

 private:
  struct Range {
    cl::NDRange offset, size;
    bool last = true;
  };
  static Range piece_of(const Launch& launch, std::int64_t number);

  struct Pending {
    const Launch* launch;
    std::optional<std::size_t> place;
    double enqueued_seconds;
    std::int64_t completed;  // the launches that are whole once this piece has ended
    std::int64_t pieces;     // this one, and those without an event just before it
    cl::Event event{};
  };

  cl::Event enqueue_piece(const ReadyLaunch& ready, const Range& piece,
                          const std::vector<cl::Event>& after);
  void retire_oldest();
  void retire_all();

  cl::CommandQueue queue_;
  std::int64_t per_step_;
  const Executor::StepDone& step_done_;
  EventLog& log_;
  std::deque<Pending> pending_;
  std::int64_t stride_ = 1, all_launches_ = 0;
  std::int64_t enqueued_ = 0, retired_ = 0;  // whole launches
  std::int64_t without_event_ = 0, pieces_pending_ = 0;
  bool started_ = false;
  TimedBatch batch_{.start = CL_ULONG_MAX};
  Timing timing_;
};

}  // namespace cldyno
