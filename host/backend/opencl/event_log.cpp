#include "backend/opencl/event_log.hpp"

#include <utility>

namespace cldyno {

void EventLog::note(const cl::Event& event, const std::string& queue, const std::string& name,
                    double before_seconds) {
  const cl_ulong queued = event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
  if (batch_.empty()) {
    zero_ = queued;
    offset_seconds_ = before_seconds;
  }
  offset_seconds_ = std::max(offset_seconds_, before_seconds - seconds_between(zero_, queued));
  add_command(
      batch_,
      {queue, name, seconds_between(zero_, event.getProfilingInfo<CL_PROFILING_COMMAND_START>()),
       seconds_between(zero_, event.getProfilingInfo<CL_PROFILING_COMMAND_END>())},
      each_command);
}

void EventLog::end_batch() {
  if (!clock.trusted()) {
    batch_.clear();
    done_.clear();
  }
  for (Span& span : std::exchange(batch_, {})) {
    span.start += offset_seconds_;
    span.end += offset_seconds_;
    done_.push_back(span);
  }
}

std::vector<Span> EventLog::take() {
  end_batch();
  return std::exchange(done_, {});
}

}  // namespace cldyno
