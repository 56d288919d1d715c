// The application's queues. Every queue is made to profile, which the application does not see.
#pragma once

#include "recorder/process_state.hpp"
#include "recorder/queue_gate.hpp"

namespace cldyno::recorder {

// A Pending is a command whose times have not been logged yet.
struct Pending {
  cl_event event = nullptr;  // null for a launch that is not timed
  CommandRecord command{};
  // A launch has these.
  SharedKernel* kernel = nullptr;
  LaunchTimes* times = nullptr;
  double odds = 0;
  // The recorder's own work has several commands, of which `event` is the last.
  cl_event first = nullptr;
  CheckSlot* check = nullptr;
  Stretch before{};
};

struct TrackedQueue : std::enable_shared_from_this<TrackedQueue> {
  // Hold this while enqueueing a command of the application's.
  QueueGate::Passage passage() {
    return QueueGate::Passage(settings().captures.empty() ? nullptr : &gate);
  }

  const Api* api = nullptr;
  std::uint32_t id = 0, device_id = 0;
  cl_device_id device = nullptr;
  std::string device_name;  // with the platform's, on a second line
  bool out_of_order = false;
  bool hides_profiling = false;
  std::vector<cl_queue_properties> asked;  // the application's list of properties, if it gave one
  std::atomic<int> references = 1;         // the application's
  QueueGate gate;
  // The lock guards these.
  QueueSampler sampler{static_cast<std::uint32_t>(now_nanoseconds())};
  std::int64_t clock_offset = 0;  // the host's nanoseconds less the device's
  std::deque<Pending> pending;
  bool is_busy = false;
  int collectors = 0;  // threads that may have taken a command out of `pending` to look at it
  std::uint64_t next_poll = 0;  // on the host's clock
};

cl_command_queue create_queue(Call& call, cl_context context, cl_device_id device,
                              cl_command_queue_properties flags, cl_int* error);
cl_command_queue create_queue(Call& call, cl_context context, cl_device_id device,
                              const cl_queue_properties* properties, cl_int* error);
cl_int query_queue(Call& call, cl_command_queue queue, cl_command_queue_info name, std::size_t size,
                   void* value, std::size_t* needed);
// Returns whether the application made the event's queue without profiling.
bool hides_profiling(const Api& api, cl_event event);

TrackedQueue& tracked_queue(const Api& api, cl_command_queue queue);

}  // namespace cldyno::recorder
