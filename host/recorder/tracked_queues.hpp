// The application's queues. Every queue is made to profile, which the application does not see.
#pragma once

#include "recorder/process_state.hpp"
#include "recorder/queue_gate.hpp"

namespace cldyno::recorder {

// A Pending is a command whose times have not been logged yet.
struct Pending {
  cl_event event = nullptr;  // null for a command that is not timed
  CommandRecord command{};
  SharedKernel* kernel = nullptr;
  bool is_blocking = false;
  // A command that was up for sampling has these.
  LaunchTimes* times = nullptr;
  double odds = 0;
  // The recorder's own work has several commands, of which `event` is the last.
  cl_event first = nullptr;
  CheckSlot* check = nullptr;
  Stretch before{};
};

struct TrackedQueue : std::enable_shared_from_this<TrackedQueue> {
  // A command that waits for events must be timed, since untimed ones are taken to follow each
  // other. One with the application's event may as well be, if it is profiled anyway.
  [[nodiscard]] bool must_time(cl_uint waits, const cl_event* event) const {
    return waits != 0 || (event != nullptr && !can_switch_profiling);
  }

  const Api* api = nullptr;
  std::uint32_t id = 0, device_id = 0;
  cl_device_id device = nullptr;
  std::string device_name;  // with the platform's, on a second line
  bool out_of_order = false;
  bool hides_profiling = false;
  bool needs_gate = false;
  std::atomic<bool> can_switch_profiling = false;
  std::vector<cl_queue_properties> asked;  // the application's list of properties, if it gave one
  std::atomic<int> references = 1;         // the application's
  QueueGate gate;
  // The lock guards these.
  QueueSampler sampler{static_cast<std::uint32_t>(now_nanoseconds())};
  TimesByKind copy_times;         // by a hash of the activity and the bytes
  std::int64_t clock_offset = 0;  // the host's nanoseconds less the device's
  std::deque<Pending> pending;
  bool is_busy = false;
  int collectors = 0;  // threads that may have taken a command out of `pending` to look at it
  std::uint64_t next_poll = 0;  // on the host's clock
};

// A thread holds an Enqueueing while it enqueues a command of the application's.
//
// In a queue that profiles, NVIDIA's driver takes 6 to 9 us more for each copy, and for each
// command with an event. It lets profiling be switched off for one command, which costs nothing.
class Enqueueing {
 public:
  Enqueueing(TrackedQueue& queue, cl_command_queue handle, bool needs_no_profiling,
             bool is_blocking = false);
  Enqueueing(const Enqueueing&) = delete;
  Enqueueing& operator=(const Enqueueing&) = delete;
  ~Enqueueing();

 private:
  TrackedQueue& queue_;
  QueueGate::Passage passage_;
  cl_command_queue switched_ = nullptr;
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
