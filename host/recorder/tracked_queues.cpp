#include "recorder/tracked_queues.hpp"

#include <algorithm>

namespace cldyno::recorder {
namespace {

constexpr cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;

std::string without_padding(std::string name) {
  name.erase(name.find_last_not_of(' ') + 1);
  return name.erase(0, name.find_first_not_of(' '));
}

std::shared_ptr<TrackedQueue> describe_queue(const Api& api, cl_command_queue handle) {
  auto queue = std::make_shared<TrackedQueue>();
  queue->api = &api;
  queue->needs_gate = !settings().captures.empty();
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
  queue->sampler.shares_device =
      (value_of<cl_device_type>(api.clGetDeviceInfo, device, cl_uint{CL_DEVICE_TYPE}) &
       CL_DEVICE_TYPE_CPU) != 0;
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
  queue->can_switch_profiling = forced && api.clSetCommandQueueProperty != nullptr &&
                                queue->device_name.ends_with("\nNVIDIA CUDA");
  queue->needs_gate = queue->needs_gate || queue->can_switch_profiling;
  queue->asked = std::move(asked);
  state().queues.add(handle, queue);
  return handle;
}

}  // namespace

// Switching is not safe beside another thread's command, and ends once a queue is seen to be
// shared.
Enqueueing::Enqueueing(TrackedQueue& queue, cl_command_queue handle, bool needs_no_profiling,
                       bool is_blocking)
    : queue_(queue), passage_(queue.needs_gate ? &queue.gate : nullptr, is_blocking) {
  if (!needs_no_profiling || !queue.can_switch_profiling) return;
  if (queue.gate.try_close()) {
    queue.api->clSetCommandQueueProperty(switched_ = handle, profiling, CL_FALSE, nullptr);
  } else {
    queue.can_switch_profiling = false;
  }
}

Enqueueing::~Enqueueing() {
  if (switched_ == nullptr) return;
  queue_.api->clSetCommandQueueProperty(switched_, profiling, CL_TRUE, nullptr);
  queue_.gate.open();
}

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
  const bool hides = tracked && tracked->references > 0 && tracked->hides_profiling;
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

// An extension function can make a queue unseen, at the address of one that was released.
TrackedQueue& tracked_queue(const Api& api, cl_command_queue queue) {
  TrackedQueue* known = state().queues.find_held(queue);
  if (known != nullptr && known->references > 0) return *known;
  return *state().queues.add(queue, describe_queue(api, queue),
                             [](const TrackedQueue& first) { return first.references > 0; });
}

}  // namespace cldyno::recorder
