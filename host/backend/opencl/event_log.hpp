// Commands' events, as spans on the host's clock.
#pragma once

#include "backend/opencl/api.hpp"
#include "model/timeline.hpp"

namespace cldyno {

// Drivers time events by clocks of their own. A command is queued after the host's last look at its
// clock, which bounds the offset between the two; the closest bound is taken. Clocks drift, so each
// batch of commands finds its own.
class EventLog {
 public:
  // The event is complete. `before_seconds` is a time before the call that enqueued it.
  void note(const cl::Event& event, const std::string& queue, const std::string& name,
            double before_seconds);
  void end_batch();
  std::vector<Span> take();

  bool each_command = false;

 private:
  std::vector<Span> batch_, done_;
  cl_ulong zero_ = 0;
  double offset_seconds_ = 0;
};

constexpr const char* main_queue = "queue";

}  // namespace cldyno
