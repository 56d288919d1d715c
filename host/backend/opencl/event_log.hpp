// Converting the events of OpenCL commands into spans on the host's clock.
#pragma once

#include "backend/opencl/api.hpp"
#include "model/event_clock.hpp"
#include "model/timeline.hpp"

namespace cldyno {

// Drivers time events with clocks of their own. The host reads its clock just before it enqueues a
// command, so each command gives a lower bound on the offset between the two clocks, and the log
// uses the tightest. Clocks drift, so the offset is found again for each batch of commands.
class EventLog {
 public:
  // Records a completed event. `before_seconds` is a host time from before the call that enqueued
  // it.
  void note(const cl::Event& event, const std::string& queue, const std::string& name,
            double before_seconds);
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

}  // namespace cldyno
