// Timing commands on the device. Every queue is made to profile, which the application does not
// see. Events are polled, since a callback would cost twice as much.
#pragma once

#include "recorder/process_state.hpp"

namespace cldyno::recorder {

struct TrackedQueue : std::enable_shared_from_this<TrackedQueue> {
  struct Pending {
    cl_event event;
    CommandRecord command;
    // A check has several commands, of which `event` is the last.
    cl_event first = nullptr;
    CheckSlot* check = nullptr;
  };

  const Api* api = nullptr;
  std::uint32_t id = 0, device_id = 0;
  cl_device_id device = nullptr;
  std::string device_name;  // with the platform's, on a second line
  bool out_of_order = false;
  bool hides_profiling = false;
  std::vector<cl_queue_properties> asked;  // the application's list of properties, if it gave one
  // The lock guards these.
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

// Logs a command that `call` has enqueued, and takes over one reference to its event.
void track_command(const Call& call, TrackedQueue& queue, CommandRecord command, cl_event event);

// Times a check from its first command to its last. The first was enqueued at the host's time
// `called`.
void track_check(TrackedQueue& queue, const TrackedKernel& kernel, cl_event first, cl_event last,
                 CheckSlot& slot, std::uint64_t called);

// A CheckTimer logs its lifetime as time that the host spent on a kernel's replacement.
class CheckTimer {
 public:
  explicit CheckTimer(const TrackedKernel& kernel) : kernel_(kernel) {}
  CheckTimer(const CheckTimer&) = delete;
  CheckTimer& operator=(const CheckTimer&) = delete;
  ~CheckTimer();

 private:
  const TrackedKernel& kernel_;
  std::uint64_t start_ = now_nanoseconds();
};

// Adds a call of clSetKernelArg to those that the thread's next launch logs.
void count_argument_call(const CallRecord& call);

// Logs the times of the commands that have ended. It never waits for the application's commands.
void collect_times(bool after_wait = true);

// A thread counts the hooks that it is in. If a signal handler exits from within one, the driver
// may hold its locks, so no times are collected then.
inline thread_local int hook_depth = 0;

}  // namespace cldyno::recorder
