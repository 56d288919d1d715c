// What happens on each of the application's calls. An overload of `intercept` gets the driver's
// function and the application's arguments, and returns what the driver returns.
#pragma once

#include <tuple>

#include "recorder/command_times.hpp"
#include "recorder/extension_functions.hpp"
#include "recorder/launch_hook.hpp"
#include "recorder/snapshot.hpp"
#include "recorder/transfers.hpp"
#include "recorder/trust.hpp"

namespace cldyno::recorder {

// This is a wait list that also covers the reads after any captured launch in it, since the command
// may overwrite that launch's memory.
class ExtendedWaits {
 public:
  explicit ExtendedWaits(WaitList given) : list(given), events_(Snapshot::extend(given, kept_)) {
    if (!events_.empty()) list = {static_cast<cl_uint>(events_.size()), events_.data()};
  }

  WaitList list;

 private:
  std::vector<std::shared_ptr<Snapshot>> kept_;
  std::vector<cl_event> events_;
};

// Adds the objects, offsets and sizes of a command to the hash of what was sent.
void note_places(auto... arguments) {
  std::uint64_t hash = 0;
  const auto add = [&]<class Argument>([[maybe_unused]] Argument argument) {
    if constexpr (std::is_same_v<Argument, cl_mem>) hash = mixed(hash, number_of_memory(argument));
    if constexpr (std::is_same_v<Argument, std::size_t>) hash = mixed(hash, argument);
    if constexpr (std::is_same_v<Argument, Sizes>) {
      for (const std::size_t size : std::span(argument, argument != nullptr ? 3 : 0))
        hash = mixed(hash, size);
    }
  };
  (add(arguments), ...);
  state().uploads += hash;
}

// Every command ends in a wait list and an event, and a map has an error code after those.
template <Function Which, class Real, class... Arguments>
auto enqueue_command(Call& call, Real real, cl_command_queue queue, Arguments... arguments) {
  constexpr bool is_map = std::is_pointer_v<decltype(real(queue, arguments...))>;
  constexpr std::size_t event_place = sizeof...(Arguments) - (is_map ? 2 : 1);
  const Transfer transfer = transfer_of(Tag<Which>(), call.api, arguments...);
  if (transfer.blocking != CL_FALSE) call.record.role = Role::wait;

  std::tuple changed(arguments...);
  auto& count = std::get<event_place - 2>(changed);
  auto& events = std::get<event_place - 1>(changed);
  const ExtendedWaits waits({count, events});
  count = waits.list.count;
  events = waits.list.events;
  TrackedQueue& lane = tracked_queue(call.api, queue);
  cl_event* const theirs = std::get<event_place>(changed);
  const bool is_tracked = transfer.activity != Activity::other;
  constexpr bool is_instant = Which == Function::clEnqueueMarkerWithWaitList ||
                              Which == Function::clEnqueueBarrierWithWaitList;
  // A wait list, or a command that is never timed, can delay the queue for any time.
  if (count != 0 || !(is_tracked || is_instant)) hold_stretch(lane);
  Pending pending;
  if (is_tracked)
    pending =
        plan_transfer(call, lane, transfer.activity, transfer.bytes, lane.must_time(count, theirs));
  if (pending.command.is_timed != 0) std::get<event_place>(changed) = &pending.event;
  const auto result = std::apply(
      [&](auto... each) {
        const Enqueueing enqueueing(lane, queue, pending.command.is_timed == 0,
                                    pending.is_blocking);
        return call(real, queue, each...);
      },
      changed);
  if constexpr (is_map) {
    if (result == nullptr) return result;
  } else {
    if (result == CL_SUCCESS && !is_tracked && theirs != nullptr) track_marker(lane, *theirs);
    if (result != CL_SUCCESS || !is_tracked) return result;
  }

  if (follows_data()) note_places(arguments...);
  if constexpr (is_map) note_map(transfer, result);
  pending.command.is_repeated = note_transfer(transfer) ? 1 : 0;
  track_command(call, lane, pending, theirs);
  return result;
}

// Most functions are told apart by their types: they enqueue a command, or make an object that may
// become a kernel's argument, or are only timed.
template <Function Which, class Real, class... Arguments>
auto intercept(Tag<Which>, Call& call, Real real, Arguments... arguments) {
  using Result = decltype(real(arguments...));
  if constexpr ((std::is_same_v<Arguments, cl_event*> || ...)) {
    return enqueue_command<Which>(call, real, arguments...);
  } else if constexpr (std::is_same_v<Result, cl_mem>) {
    cl_mem memory = call(real, arguments...);
    const void* contents = nullptr;
    if constexpr ((std::is_same_v<Arguments, void*> || ...))
      contents = std::get<void*>(std::tuple(arguments...));
    note_memory(call.api, memory, contents);
    return memory;
  } else if constexpr (std::is_same_v<Result, cl_sampler>) {
    cl_sampler sampler = call(real, arguments...);
    state().samplers.add(sampler, std::make_shared<TrackedSampler>());
    return sampler;
  } else if constexpr (std::is_same_v<Result, cl_command_queue>) {
    return create_queue(call, arguments...);
  } else {
    return call(real, arguments...);
  }
}

// A hook whose parameters differed from the function's would lose to the overload above, unnoticed.
template <class Result, class... Parameters>
std::type_identity<void(Parameters...)> parameters_of(Result (*)(Parameters...));

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CLDYNO_HOOK(name, ...)                                                                 \
  static_assert(std::is_same_v<decltype(parameters_of(Api().name))::type, void(__VA_ARGS__)>); \
  inline auto intercept(Tag<Function::name>, Call& call,                                       \
                        [[maybe_unused]] decltype(Api::name) real, __VA_ARGS__)

// An entry goes before the driver frees the object, since its address may be used again at once.
#define CLDYNO_COUNTED(type, Handle, registry)  \
  CLDYNO_HOOK(clRetain##type, Handle handle) {  \
    state().registry.retain(handle);            \
    return call(real, handle);                  \
  }                                             \
  CLDYNO_HOOK(clRelease##type, Handle handle) { \
    state().registry.release(handle);           \
    return call(real, handle);                  \
  }
// NOLINTEND(bugprone-macro-parentheses)
CLDYNO_COUNTED(MemObject, cl_mem, memory)
CLDYNO_COUNTED(Sampler, cl_sampler, samplers)
CLDYNO_COUNTED(Program, cl_program, programs)
CLDYNO_COUNTED(Kernel, cl_kernel, kernels)

CLDYNO_HOOK(clGetExtensionFunctionAddressForPlatform, cl_platform_id platform, const char* name) {
  void* function = call(real, platform, name);
  return function != nullptr ? looked_up(name, function) : nullptr;
}

// Queues and waits

CLDYNO_HOOK(clGetCommandQueueInfo, cl_command_queue queue, cl_uint name, size_t size, void* value,
            size_t* needed) {
  return query_queue(call, queue, name, size, value, needed);
}

CLDYNO_HOOK(clGetEventProfilingInfo, cl_event event, cl_uint name, size_t size, void* value,
            size_t* needed) {
  if (hides_profiling(call.api, event)) return cl_int{CL_PROFILING_INFO_NOT_AVAILABLE};
  return call(real, event, name, size, value, needed);
}

// An application that polls an event is waiting for it.
CLDYNO_HOOK(clGetEventInfo, cl_event event, cl_uint name, size_t size, void* value,
            size_t* needed) {
  const cl_int status = call(real, event, name, size, value, needed);
  if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && value != nullptr &&
      *static_cast<cl_int*>(value) <= CL_COMPLETE) {
    call.count_the_rest();
    collect_times();
  }
  return status;
}

CLDYNO_HOOK(clFinish, cl_command_queue queue) { return finish_queue(call, queue); }
CLDYNO_HOOK(clWaitForEvents, cl_uint count, const cl_event* events) {
  return wait_for_events(call, {count, events});
}

CLDYNO_HOOK(clEnqueueWaitForEvents, cl_command_queue queue, cl_uint count, const cl_event* events) {
  const ExtendedWaits waits({count, events});
  hold_stretch(tracked_queue(call.api, queue));
  return call(real, queue, waits.list.count, waits.list.events);
}

CLDYNO_HOOK(clRetainCommandQueue, cl_command_queue queue) {
  ++tracked_queue(call.api, queue).references;
  return call(real, queue);
}

// The events that the recorder holds would keep a queue or a context alive.
CLDYNO_HOOK(clReleaseCommandQueue, cl_command_queue queue) {
  TrackedQueue* tracked = state().queues.find_held(queue);
  if (tracked != nullptr && --tracked->references == 0) {
    call.count_the_rest();
    collect_times();
  }
  return call(real, queue);
}
CLDYNO_HOOK(clReleaseContext, cl_context context) {
  collect_times();
  return call(real, context);
}

CLDYNO_HOOK(clSetEventCallback, cl_event event, cl_int status, EventCallback callback, void* data) {
  if (status == CL_COMPLETE && callback != nullptr &&
      Snapshot::delay_callback(event, callback, data))
    return cl_int{CL_SUCCESS};
  return call(real, event, status, callback, data);
}

CLDYNO_HOOK(clCreateUserEvent, cl_context context, cl_int* error) {
  state().has_user_events = true;
  return call(real, context, error);
}

// Programs

CLDYNO_HOOK(clCreateProgramWithSource, cl_context context, cl_uint count, const char** texts,
            const size_t* lengths, cl_int* error) {
  cl_program program = call(real, context, count, texts, lengths, error);
  if (program != nullptr) note_source(program, count, texts, lengths);
  return program;
}

CLDYNO_HOOK(clCreateProgramWithBinary, cl_context context, cl_uint count,
            const cl_device_id* devices, const size_t* lengths, const unsigned char** binaries,
            cl_int* statuses, cl_int* error) {
  call.record.role = Role::build;
  cl_program program = call(real, context, count, devices, lengths, binaries, statuses, error);
  if (program != nullptr)
    note_binary(call, program, {reinterpret_cast<const char*>(*binaries), *lengths});
  return program;
}

CLDYNO_HOOK(clCreateProgramWithIL, cl_context context, const void* il, size_t length,
            cl_int* error) {
  call.record.role = Role::build;
  cl_program program = call(real, context, il, length, error);
  if (program != nullptr) note_il(call, program, {static_cast<const char*>(il), length});
  return program;
}

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

CLDYNO_HOOK(clBuildProgram, cl_program program, cl_uint count, const cl_device_id* devices,
            const char* options, BuildCallback callback, void* data) {
  call.record.role = Role::build;
  const ProgramCode before = begin_build(program, options);
  const cl_int status = call(real, program, count, devices, options, callback, data);
  end_build(call, program, before, status, {devices, devices != nullptr ? count : 0},
            callback != nullptr);
  return status;
}

CLDYNO_HOOK(clCompileProgram, cl_program program, cl_uint count, const cl_device_id* devices,
            const char* options, cl_uint header_count, const cl_program* headers,
            const char** header_names, BuildCallback callback, void* data) {
  call.record.role = Role::build;
  const bool has_headers = headers != nullptr && header_names != nullptr;
  const ProgramCode before =
      begin_build(program, options, {headers, has_headers ? header_count : 0}, header_names);
  const cl_int status = call(real, program, count, devices, options, header_count, headers,
                             header_names, callback, data);
  end_build(call, program, before, status, {devices, devices != nullptr ? count : 0},
            callback != nullptr);
  return status;
}

CLDYNO_HOOK(clLinkProgram, cl_context context, cl_uint count, const cl_device_id* devices,
            const char* options, cl_uint input_count, const cl_program* inputs,
            BuildCallback callback, void* data, cl_int* error) {
  call.record.role = Role::build;
  const auto link =
      std::make_shared<Link>(options, std::span(inputs, inputs != nullptr ? input_count : 0));
  // The callback may come before the call returns, and may make kernels.
  using Waiting = std::tuple<std::shared_ptr<Link>, BuildCallback, void*>;
  const BuildCallback call_back = [](cl_program linked, void* waiting) {
    const auto& [own, theirs, their_data] = *static_cast<Waiting*>(waiting);
    own->note(linked);
    theirs(linked, their_data);
  };
  // This is not freed, since a driver may call back for each device, or not at all.
  cl_program program = call(real, context, count, devices, options, input_count, inputs,
                            callback != nullptr ? call_back : nullptr,
                            callback != nullptr ? new Waiting(link, callback, data) : data, error);
  if (program == nullptr) return program;
  link->note(program);
  log_build(call, program, BuildKind::link, callback == nullptr);
  return program;
}

// Some drivers compile every kernel of a program when they are asked for its binary.
CLDYNO_HOOK(clGetProgramInfo, cl_program program, cl_uint name, size_t size, void* value,
            size_t* needed) {
  const bool compiles = name == CL_PROGRAM_BINARIES || name == CL_PROGRAM_BINARY_SIZES;
  if (compiles) call.record.role = Role::build;
  const cl_int status = call(real, program, name, size, value, needed);
  if (compiles) log_build(call, program, BuildKind::binary_query, false);
  if (status == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value != nullptr)
    store_source(call.api, program, static_cast<unsigned char**>(value));
  return status;
}

// Kernels

CLDYNO_HOOK(clCreateKernel, cl_program program, const char* name, cl_int* error) {
  cl_kernel kernel = call(real, program, name, error);
  if (kernel != nullptr) note_kernel(call.api, kernel);
  return kernel;
}

CLDYNO_HOOK(clCreateKernelsInProgram, cl_program program, cl_uint room, cl_kernel* kernels,
            cl_uint* count) {
  cl_uint own = 0;
  if (count == nullptr) count = &own;
  const cl_int status = call(real, program, room, kernels, count);
  for (cl_uint i = 0; status == CL_SUCCESS && kernels != nullptr && i < *count; ++i)
    note_kernel(call.api, kernels[i]);
  if (status == CL_SUCCESS && kernels != nullptr)
    count_references(Object::kernel, static_cast<std::int32_t>(*count));
  return status;
}

CLDYNO_HOOK(clCloneKernel, cl_kernel original, cl_int* error) {
  cl_kernel clone = call(real, original, error);
  if (clone != nullptr) note_clone(call.api, clone, original);
  return clone;
}

CLDYNO_HOOK(clSetKernelArg, cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  using Kind = KernelArgument::Kind;
  const cl_int status = call(real, kernel, index, size, value);
  if (status == CL_SUCCESS)
    note_argument(call.api, kernel, index, value != nullptr ? Kind::bytes : Kind::null, size,
                  value);
  return status;
}

CLDYNO_HOOK(clSetKernelArgSVMPointer, cl_kernel kernel, cl_uint index, const void* pointer) {
  const cl_int status = call(real, kernel, index, pointer);
  if (status == CL_SUCCESS)
    note_argument(call.api, kernel, index, KernelArgument::Kind::shared_pointer, 0, nullptr);
  return status;
}

CLDYNO_HOOK(clSetKernelExecInfo, cl_kernel kernel, cl_uint name, size_t size, const void* value) {
  const cl_int status = call(real, kernel, name, size, value);
  if (status == CL_SUCCESS) tracked_kernel(call.api, kernel)->has_indirect_memory = true;
  return status;
}

CLDYNO_HOOK(clEnqueueNDRangeKernel, cl_command_queue queue, cl_kernel kernel, cl_uint axes,
            Sizes offset, Sizes global, Sizes local, cl_uint count, const cl_event* events,
            cl_event* event) {
  const ExtendedWaits waits({count, events});
  return enqueue_launch(call, queue, kernel, axes, offset, global, local, waits.list, event);
}

// The specification defines a task as a launch of one work-item.
CLDYNO_HOOK(clEnqueueTask, cl_command_queue queue, cl_kernel kernel, cl_uint count,
            const cl_event* events, cl_event* event) {
  const std::size_t one = 1;
  const ExtendedWaits waits({count, events});
  return enqueue_launch(call, queue, kernel, 1, nullptr, &one, &one, waits.list, event);
}

#undef CLDYNO_COUNTED
#undef CLDYNO_HOOK

}  // namespace cldyno::recorder
