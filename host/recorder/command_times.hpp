// Timing commands on the device. Events are polled, since a callback would cost twice as much.
#pragma once

#include "recorder/tracked_queues.hpp"

namespace cldyno::recorder {

// These count a command that is about to be enqueued, and decide whether it `is_timed`.
Pending plan_launch(TrackedQueue& queue, SharedKernel& kernel, const Geometry& geometry,
                    bool must_be_timed);
Pending plan_transfer(const Call& call, TrackedQueue& queue, Activity activity, std::uint64_t bytes,
                      bool must_be_timed);

// Logs a command that `call` has enqueued. If it is timed, this takes over one reference to its
// event, and gives the application another if that has asked for it at `theirs`.
void track_command(Call& call, TrackedQueue& queue, Pending& pending, cl_event* theirs);
// Takes the application's event of a marker or a barrier, which it may wait for.
void track_marker(TrackedQueue& queue, cl_event event);

// Call this before a command that waits for events, which delays the commands after it too.
void hold_stretch(TrackedQueue& queue);

// Times the recorder's own commands for a kernel, from the first to the last. The first was
// enqueued at the host's time `called`. They are a check if they have a slot, and else a capture.
void track_own(TrackedQueue& queue, const SharedKernel& kernel, cl_event first, cl_event last,
               std::uint64_t called, CheckSlot* slot = nullptr);

cl_int finish_queue(Call& call, cl_command_queue queue);
cl_int wait_for_events(Call& call, WaitList events);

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

// Logs the times of the commands that have ended. It never waits for the application's commands.
void collect_times(bool after_wait = true);

// A thread counts the hooks that it is in. If a signal handler exits from within one, the driver
// may hold its locks, so no times are collected then.
inline thread_local int hook_depth = 0;

}  // namespace cldyno::recorder
