#include "recorder/tracked_queues.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "recorder/snapshot.hpp"

namespace cldyno::recorder {
namespace {

constexpr cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;
// Looking at events competes with the driver's threads for their locks, so it is done seldom.
constexpr std::uint64_t poll_nanoseconds = 10'000'000;

thread_local struct { std::uint32_t argument_calls = 0, argument_nanoseconds = 0; } next_launch;

std::string without_padding(std::string name) {
  name.erase(name.find_last_not_of(' ') + 1);
  return name.erase(0, name.find_first_not_of(' '));
}

std::shared_ptr<TrackedQueue> describe_queue(const Api& api, cl_command_queue handle) {
  auto queue = std::make_shared<TrackedQueue>();
  queue->api = &api;
  cl_device_id device = queue->device =
      value_of<cl_device_id>(api.clGetCommandQueueInfo, handle, cl_uint{CL_QUEUE_DEVICE});
  queue->out_of_order =
      (value_of<cl_bitfield>(api.clGetCommandQueueInfo, handle, cl_uint{CL_QUEUE_PROPERTIES}) &
       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  auto* platform =
      value_of<cl_platform_id>(api.clGetDeviceInfo, device, cl_uint{CL_DEVICE_PLATFORM});
  queue->device_name =
      without_padding(text_of(api.clGetDeviceInfo, device, cl_uint{CL_DEVICE_NAME})) + "\n" +
      without_padding(text_of(api.clGetPlatformInfo, platform, cl_uint{CL_PLATFORM_NAME}));
  const auto unified =
      value_of<cl_bool>(api.clGetDeviceInfo, device, cl_uint{CL_DEVICE_HOST_UNIFIED_MEMORY});
  // Cards of one model are told apart by their order, which is the same in every process.
  std::array<cl_device_id, 64> all{};
  cl_uint count = 0;
  api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, all.size(), all.data(), &count);
  const auto place = std::ranges::find(all, device) - all.begin();
  const std::string unique = queue->device_name + "\n" + std::to_string(place % 64);

  State& process = state();
  const Lock lock;
  const auto [known, is_new] = process.device_ids.emplace(unique, process.device_ids.size());
  if (is_new) process.log.write(Record::device, DeviceRecord{known->second, unified}, unique);
  queue->device_id = known->second;
  queue->id = ++process.queue_count;
  return queue;
}

// A queue's entry stays until its address is used again, since its events can outlive it.
cl_command_queue adopt_queue(const Api& api, cl_command_queue handle, bool forced,
                             std::vector<cl_queue_properties> asked = {}) {
  if (handle == nullptr) return nullptr;
  const auto queue = describe_queue(api, handle);
  queue->hides_profiling = forced;
  queue->asked = std::move(asked);
  state().queues.add(handle, queue);
  return handle;
}

CompletionRecord times_of(const Api& api, const TrackedQueue::Pending& ended) {
  const auto time = [&](cl_uint name) {
    const bool of_first = ended.first != nullptr && name != CL_PROFILING_COMMAND_END;
    return value_of<cl_ulong>(api.clGetEventProfilingInfo, of_first ? ended.first : ended.event,
                              name);
  };
  return {ended.command, time(CL_PROFILING_COMMAND_QUEUED),
          ended.command.is_first != 0 ? time(CL_PROFILING_COMMAND_SUBMIT) : 0,
          time(CL_PROFILING_COMMAND_START), time(CL_PROFILING_COMMAND_END)};
}

// Commands are taken in batches, for as long as a batch has one that has ended. In an out-of-order
// queue a command may never end, so the unfinished ones go to the back.
void collect_from(TrackedQueue& queue) {
  constexpr std::size_t most = 32;
  std::array<TrackedQueue::Pending, most> batch;
  std::array<CompletionRecord, most> records;
  const Api& api = *queue.api;
  State& process = state();
  for (bool goes_on = true; goes_on;) {
    std::span<TrackedQueue::Pending> taken;
    {
      const Lock lock;
      taken = {batch.data(), std::min(most, queue.pending.size())};
      const auto end = queue.pending.begin() + std::ssize(taken);
      std::copy(queue.pending.begin(), end, taken.begin());
      queue.pending.erase(queue.pending.begin(), end);
    }
    if (taken.empty()) return;
    const bool all_ended = !queue.out_of_order && has_ended(api, taken.back().event);
    std::size_t ended = 0;
    std::size_t left = 0;
    for (const TrackedQueue::Pending& command : taken) {
      if (all_ended || ((queue.out_of_order || left == 0) && has_ended(api, command.event))) {
        records.at(ended++) = times_of(api, command);
        api.clReleaseEvent(command.event);
        if (command.first != nullptr) api.clReleaseEvent(command.first);
        // A check that was cancelled with its launch gives no signal of its own.
        if (command.check != nullptr && command.check->original_ended == 0) {
          command.check->is_abandoned = 1;
          command.check->replacement_ended = 1;
        }
      } else {
        batch.at(left++) = command;
      }
    }
    const Lock lock;
    for (const CompletionRecord& record : std::span(records).first(ended))
      process.log.write(Record::completed, record);
    queue.pending.insert(queue.out_of_order ? queue.pending.end() : queue.pending.begin(),
                         batch.begin(), batch.begin() + left);
    goes_on = taken.size() == most && (queue.out_of_order ? ended != 0 : left == 0);
  }
}

void collect_at_exit() {
  if (hook_depth == 0 && has_state()) collect_times();
}

}  // namespace

cl_command_queue create_queue(Call& call, cl_context context, cl_device_id device,
                              cl_command_queue_properties flags, cl_int* error) {
  const auto create = call.api.clCreateCommandQueue;
  if ((flags & profiling) == 0) {
    if (cl_command_queue queue = call(create, context, device, flags | profiling, error))
      return adopt_queue(call.api, queue, true);
  }
  return adopt_queue(call.api, call(create, context, device, flags, error), false);
}

cl_command_queue create_queue(Call& call, cl_context context, cl_device_id device,
                              const cl_queue_properties* properties, cl_int* error) {
  std::vector<cl_queue_properties> asked;
  std::vector<cl_queue_properties> changed{CL_QUEUE_PROPERTIES, 0};
  for (const auto* pair = properties; pair != nullptr && *pair != 0; pair += 2) {
    asked.insert(asked.end(), pair, pair + 2);
    if (*pair == CL_QUEUE_PROPERTIES) changed[1] = pair[1];
    if (*pair != CL_QUEUE_PROPERTIES) changed.insert(changed.end(), pair, pair + 2);
  }
  if (properties != nullptr) asked.push_back(0);
  const auto create = call.api.clCreateCommandQueueWithProperties;
  if ((changed[1] & (profiling | CL_QUEUE_ON_DEVICE)) == 0) {
    changed[1] |= profiling;
    changed.push_back(0);
    if (cl_command_queue queue = call(create, context, device, changed.data(), error))
      return adopt_queue(call.api, queue, true, asked);
  }
  return adopt_queue(call.api, call(create, context, device, properties, error), false);
}

cl_int query_queue(Call& call, cl_command_queue queue, cl_command_queue_info name, std::size_t size,
                   void* value, std::size_t* needed) {
  const auto query = call.api.clGetCommandQueueInfo;
  const auto tracked = state().queues.find(queue);
  const bool hides = tracked && tracked->hides_profiling;
  if (std::size_t ignored = 0; hides && name == CL_QUEUE_PROPERTIES_ARRAY &&
                               query(queue, name, 0, nullptr, &ignored) == CL_SUCCESS) {
    const std::size_t bytes = tracked->asked.size() * sizeof(cl_queue_properties);
    if (value != nullptr && size < bytes) return CL_INVALID_VALUE;
    if (value != nullptr && bytes != 0) std::memcpy(value, tracked->asked.data(), bytes);
    if (needed != nullptr) *needed = bytes;
    return CL_SUCCESS;
  }
  const cl_int status = call(query, queue, name, size, value, needed);
  if (hides && status == CL_SUCCESS && name == CL_QUEUE_PROPERTIES && value != nullptr)
    *static_cast<cl_command_queue_properties*>(value) &= ~profiling;
  return status;
}

bool hides_profiling(const Api& api, cl_event event) {
  const auto queue = state().queues.find(
      value_of<cl_command_queue>(api.clGetEventInfo, event, cl_uint{CL_EVENT_COMMAND_QUEUE}));
  return queue && queue->hides_profiling;
}

TrackedQueue& tracked_queue(const Api& api, cl_command_queue queue) {
  TrackedQueue* known = state().queues.find_held(queue);
  return known != nullptr ? *known : *state().queues.add(queue, describe_queue(api, queue));
}

void count_argument_call(const CallRecord& call) {
  ++next_launch.argument_calls;
  next_launch.argument_nanoseconds += static_cast<std::uint32_t>(call.end - call.start);
}

void track_command(const Call& call, TrackedQueue& queue, CommandRecord command, cl_event event) {
  // Exit handlers run in reverse order, so by now this one comes before the driver's.
  [[maybe_unused]] static const int registered = std::atexit(collect_at_exit);
  command.called = call.record.start;
  command.returned = call.record.end;
  command.queue = queue.id;
  command.device = queue.device_id;
  State& process = state();
  bool is_due = call.record.role == Role::wait;
  {
    const Lock lock;
    if (command.activity == Activity::launch) {
      const auto [calls, nanoseconds] = std::exchange(next_launch, {});
      process.log.write(Record::launched, LaunchRecord{command, call.record.thread, calls,
                                                       nanoseconds, call.record.function});
    } else {
      process.log.write(Record::enqueued, command);
    }
    if (event != nullptr) queue.pending.push_back({event, command});
    if (!std::exchange(queue.is_busy, true))
      process.busy_queues.push_back(queue.shared_from_this());
    is_due = is_due || command.returned > queue.next_poll;
  }
  if (is_due) collect_times(call.record.role == Role::wait);
}

// The launch that follows is tracked too, and makes the queue a busy one.
void track_check(TrackedQueue& queue, const TrackedKernel& kernel, cl_event first, cl_event last,
                 CheckSlot& slot, std::uint64_t called) {
  for (cl_event event : {first, last}) queue.api->clRetainEvent(event);
  CommandRecord command{};
  command.called = command.returned = called;
  command.queue = queue.id;
  command.device = queue.device_id;
  command.kernel = kernel.shared->id;
  command.activity = Activity::check;
  const Lock lock;
  queue.pending.push_back({last, command, first, &slot});
}

CheckTimer::~CheckTimer() {
  log_record(Record::checking, CheckingRecord{start_, now_nanoseconds(), kernel_.shared->id});
}

void collect_times(bool after_wait) {
  State& process = state();
  if (process.has_snapshots) Snapshot::settle_all(after_wait);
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

}  // namespace cldyno::recorder
