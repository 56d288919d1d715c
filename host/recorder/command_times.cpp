#include "recorder/command_times.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "recorder/snapshot.hpp"
#include "recorder/trust.hpp"

namespace cldyno::recorder {
namespace {

// Looking at events competes with the driver's threads for their locks, so it is done seldom.
constexpr std::uint64_t poll_nanoseconds = 10'000'000;

double as_seconds(std::uint64_t nanoseconds) { return 1e-9 * static_cast<double>(nanoseconds); }

// Call the functions that take a queue here, but for collect_from(), under the lock.

void add_pending(TrackedQueue& queue, Pending pending) {
  pending.before = queue.sampler.close();
  queue.pending.push_back(pending);
  if (!std::exchange(queue.is_busy, true)) state().busy_queues.push_back(queue.shared_from_this());
}

void choose(TrackedQueue& queue, TimesByKind& kinds, std::uint64_t kind, bool must_be_timed,
            Pending& command) {
  constexpr std::size_t most_kinds = 1024;
  command.command.is_timed = 1;
  if (kinds.size() >= most_kinds && !kinds.contains(kind)) return;
  command.times = &kinds[kind];
  const auto choice = queue.sampler.choose(*command.times, state().pace.pitch());
  // In an out-of-order queue, a long launch need not delay the next timed one.
  const bool is_certain = must_be_timed || settings().times_every_launch || queue.out_of_order;
  command.command.is_timed = is_certain || choice.is_timed ? 1 : 0;
  command.odds = is_certain ? 0 : choice.odds;
}

void log_stretch(TrackedQueue& queue, const Stretch& stretch, double next_enqueued,
                 double next_start) {
  if (stretch.commands == 0) return;
  // Other queues, and commands that the recorder cannot see, can delay this queue too.
  if (state().queue_count > 1 || !state().bypasses.empty()) queue.sampler.shares_device = true;
  const auto [start, end, delay, delayer] = queue.sampler.place(stretch, next_enqueued, next_start);
  queue.sampler.note_end(end);
  state().log.write(
      Record::untimed,
      UntimedRecord{start, end, static_cast<float>(stretch.launch_seconds),
                    static_cast<float>(stretch.copy_seconds), static_cast<float>(delay),
                    stretch.launches, queue.id, queue.device_id, delayer});
}

void learn_from(TrackedQueue& queue, const Pending& ended, CompletionRecord& times) {
  if (!has_real_times(times)) return;
  // The command was queued at some moment of its call.
  const auto offset = [&](std::uint64_t host) {
    return static_cast<std::int64_t>(host - times.queued);
  };
  queue.clock_offset =
      std::clamp(queue.clock_offset, offset(times.command.called), offset(times.command.returned));
  const auto on_host = [&](std::uint64_t time) {
    return as_seconds(time + static_cast<std::uint64_t>(queue.clock_offset));
  };
  // A blocking call returns only after its command has ended.
  log_stretch(queue, ended.before,
              ended.is_blocking ? on_host(times.queued) : as_seconds(times.command.returned),
              on_host(times.started));
  queue.sampler.note_end(on_host(times.ended));
  // A first launch meets cold caches, and perhaps the compiler.
  if (ended.times == nullptr || times.command.is_first != 0) return;
  const double seconds = as_seconds(times.ended - times.started);
  times.odds = static_cast<float>(ended.odds);
  times.tail_seconds = static_cast<float>(queue.sampler.take(*ended.times, seconds));
  if (ended.kernel != nullptr && ended.kernel->choice) ended.kernel->choice->take_time(seconds);
}

CompletionRecord times_of(const Api& api, const Pending& ended) {
  const auto time = [&](cl_uint name) {
    const bool of_first = ended.first != nullptr && name != CL_PROFILING_COMMAND_END;
    return value_of<cl_ulong>(api.clGetEventProfilingInfo, of_first ? ended.first : ended.event,
                              name);
  };
  return {ended.command,
          time(CL_PROFILING_COMMAND_QUEUED),
          ended.command.is_first != 0 ? time(CL_PROFILING_COMMAND_SUBMIT) : 0,
          time(CL_PROFILING_COMMAND_START),
          time(CL_PROFILING_COMMAND_END),
          0,
          0};
}

void release(const Api& api, const Pending& ended) {
  api.clReleaseEvent(ended.event);
  if (ended.first != nullptr) api.clReleaseEvent(ended.first);
  // A check that was cancelled with its launch gives no signal of its own.
  if (ended.check != nullptr && ended.check->original_ended == 0) {
    ended.check->is_abandoned = 1;
    ended.check->replacement_ended = 1;
  }
}

// Commands are taken in batches, for as long as a batch has one that has ended. In an out-of-order
// queue a command may never end, so the unfinished ones go to the back.
void collect_from(TrackedQueue& queue) {
  constexpr std::size_t most = 8;
  std::array<Pending, most> batch;
  std::array<std::pair<Pending, CompletionRecord>, most> done;
  const Api& api = *queue.api;
  State& process = state();
  for (bool goes_on = true; goes_on;) {
    std::span<Pending> taken;
    {
      const Lock lock;
      taken = {batch.data(), std::min(most, queue.pending.size())};
      const auto end = queue.pending.begin() + std::ssize(taken);
      std::copy(queue.pending.begin(), end, taken.begin());
      queue.pending.erase(queue.pending.begin(), end);
    }
    if (taken.empty()) return;
    std::size_t ended = 0;
    std::size_t left = 0;
    for (const Pending& command : taken) {
      if ((queue.out_of_order || left == 0) && has_ended(api, command.event)) {
        done.at(ended++) = {command, times_of(api, command)};
        release(api, command);
      } else {
        batch.at(left++) = command;
      }
    }
    const Lock lock;
    for (auto& [command, record] : std::span(done).first(ended)) {
      learn_from(queue, command, record);
      process.log.write(Record::completed, record);
    }
    queue.pending.insert(queue.out_of_order ? queue.pending.end() : queue.pending.begin(),
                         batch.begin(), batch.begin() + left);
    goes_on = taken.size() == most && (queue.out_of_order ? ended != 0 : left == 0);
  }
}

void collect_at_exit() {
  if (hook_depth != 0 || !has_state()) return;
  collect_times();
  log_untimed_calls();
}

void collect_from_all() {
  State& process = state();
  const std::uint64_t now = now_nanoseconds();
  for (std::size_t i = 0;;) {
    std::shared_ptr<TrackedQueue> queue;
    {
      const Lock lock;
      if (i >= process.busy_queues.size()) return;
      queue = process.busy_queues[i];
      ++queue->collectors;
    }
    collect_from(*queue);
    const Lock lock;
    --queue->collectors;
    queue->next_poll = std::max(queue->next_poll, now + poll_nanoseconds);
    if (queue->pending.empty() && queue->collectors == 0) {
      queue->is_busy = false;
      std::erase(process.busy_queues, queue);
    } else {
      ++i;
    }
  }
}

// The end of a wait places the untimed commands before it: those up to `event`, or else all.
cl_int wait_behind(Call& call, TrackedQueue* queue, cl_event event, auto wait, auto... arguments) {
  Stretch awaited;
  if (queue != nullptr) {
    const Lock lock;
    awaited = event != nullptr ? queue->sampler.close_at(event) : queue->sampler.close();
  }
  call.record.role = Role::wait;
  const cl_int status = call(wait, arguments...);
  collect_times();
  if (queue == nullptr) return status;
  const Lock lock;
  log_stretch(*queue, awaited, as_seconds(call.record.start), as_seconds(call.record.end));
  return status;
}

}  // namespace

Pending plan_launch(TrackedQueue& queue, SharedKernel& kernel, const Geometry& geometry,
                    bool must_be_timed) {
  Pending launch{.kernel = &kernel};
  launch.command.activity = Activity::launch;
  launch.command.kernel = kernel.id;
  std::uint64_t key = queue.device_id;
  for (std::size_t axis = 0; axis < geometry.axes; ++axis)
    key = mixed(key, geometry.global.at(axis) ^ geometry.local.at(axis) << 48);
  const Lock lock;
  choose(queue, kernel.times, key, must_be_timed, launch);
  return launch;
}

Pending plan_transfer(const Call& call, TrackedQueue& queue, Activity activity, std::uint64_t bytes,
                      bool must_be_timed) {
  Pending transfer{.is_blocking = call.record.role == Role::wait};
  CommandRecord& command = transfer.command;
  command.activity = activity;
  command.bytes = command.global[0] = bytes;
  command.is_timed = 1;
  if (activity >= Activity::map) return transfer;
  const Lock lock;
  choose(queue, queue.copy_times, mixed(static_cast<std::uint64_t>(activity), bytes),
         must_be_timed || transfer.is_blocking, transfer);
  return transfer;
}

void track_command(Call& call, TrackedQueue& queue, Pending& pending, cl_event* theirs) {
  // Exit handlers run in reverse order, so by now this one comes before the driver's.
  [[maybe_unused]] static const int registered = std::atexit(collect_at_exit);
  CommandRecord& command = pending.command;
  command.called = call.record.start;
  command.returned = call.record.end;
  command.queue = queue.id;
  command.device = queue.device_id;
  command.is_timed = pending.event != nullptr ? 1 : 0;
  command.adds_event = theirs == nullptr || queue.hides_profiling ? command.is_timed : 0;
  if (theirs != nullptr && pending.event != nullptr)
    call.api.clRetainEvent(*theirs = pending.event);
  State& process = state();
  bool is_due = pending.is_blocking;
  {
    const Lock lock;
    if (command.activity == Activity::launch) {
      process.log.write(Record::launched, LaunchRecord{command, call.record.thread,
                                                       std::exchange(unlogged_own_nanoseconds, 0),
                                                       call.record.function});
    } else {
      process.log.write(Record::enqueued, command);
    }
    process.pace.count(as_seconds(command.called));
    if (pending.event != nullptr) {
      add_pending(queue, pending);
    } else if (pending.times != nullptr) {
      queue.sampler.skip(*pending.times, command.kernel, as_seconds(command.returned));
      if (theirs != nullptr) queue.sampler.mark(*theirs);
    }
    is_due = is_due || (queue.is_busy && command.returned > queue.next_poll);
  }
  if (!is_due) return;
  call.own_weight = 1;
  collect_times(call.record.role == Role::wait);
}

void track_marker(TrackedQueue& queue, cl_event event) {
  const Lock lock;
  queue.sampler.mark(event);
}

void hold_stretch(TrackedQueue& queue) {
  const Lock lock;
  queue.sampler.hold();
}

void track_own(TrackedQueue& queue, const SharedKernel& kernel, cl_event first, cl_event last,
               std::uint64_t called, CheckSlot* slot) {
  for (cl_event event : {first, last}) queue.api->clRetainEvent(event);
  CommandRecord command{};
  command.called = called;
  command.returned = now_nanoseconds();
  command.queue = queue.id;
  command.device = queue.device_id;
  command.kernel = kernel.id;
  command.activity = slot != nullptr ? Activity::check : Activity::capture;
  const Lock lock;
  queue.sampler.hold();
  add_pending(queue, {.event = last, .command = command, .first = first, .check = slot});
}

cl_int finish_queue(Call& call, cl_command_queue queue) {
  return wait_behind(call, &tracked_queue(call.api, queue), nullptr, call.api.clFinish, queue);
}

// Of several events, the last is most often the one that was enqueued last.
cl_int wait_for_events(Call& call, WaitList events) {
  cl_event last =
      events.count != 0 && events.events != nullptr ? events.events[events.count - 1] : nullptr;
  const auto queue = last != nullptr
                         ? state().queues.find(value_of<cl_command_queue>(
                               call.api.clGetEventInfo, last, cl_uint{CL_EVENT_COMMAND_QUEUE}))
                         : nullptr;
  return wait_behind(call, queue.get(), last, call.api.clWaitForEvents, events.count,
                     events.events);
}

CheckTimer::~CheckTimer() {
  log_record(Record::own, OwnRecord{start_, now_nanoseconds(), 0, kernel_.shared->id});
}

// A snapshot is judged by the times of the other launches, and has times of its own.
void collect_times(bool after_wait) {
  collect_from_all();
  if (!state().has_snapshots) return;
  Snapshot::settle_all(after_wait);
  collect_from_all();
}

}  // namespace cldyno::recorder
