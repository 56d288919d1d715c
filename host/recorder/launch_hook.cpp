#include "recorder/launch_hook.hpp"

#include <algorithm>

#include "recorder/snapshot.hpp"
#include "recorder/swapping.hpp"

namespace cldyno::recorder {
namespace {

Geometry geometry_of(cl_uint axes, const std::size_t* offset, const std::size_t* global,
                     const std::size_t* local) {
  Geometry geometry{axes, {}, {}, {}};
  std::copy_n(global, axes, geometry.global.begin());
  if (local != nullptr) std::copy_n(local, axes, geometry.local.begin());
  if (offset != nullptr) std::copy_n(offset, axes, geometry.offset.begin());
  return geometry;
}

// Returns the launch's number, or 0 if nothing needs it.
std::uint64_t count_launch(const TrackedKernel& kernel) {
  const bool is_counted = !kernel.wanted_launches.empty() || !kernel.replacements.empty();
  return is_counted ? ++kernel.shared->launches : 0;
}

}  // namespace

cl_int enqueue_launch(Call& call, cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                      const std::size_t* offset, const std::size_t* global,
                      const std::size_t* local, WaitList waits, cl_event* event) {
  const Api& api = call.api;
  const auto enqueue = [&](WaitList after, cl_event* result) {
    if (call.record.function == Function::clEnqueueTask)
      return call(api.clEnqueueTask, queue, kernel, after.count, after.events, result);
    return call(api.clEnqueueNDRangeKernel, queue, kernel, axes, offset, global, local, after.count,
                after.events, result);
  };
  if (kernel == nullptr || global == nullptr || axes == 0 || axes > 3) return enqueue(waits, event);
  call.is_logged = false;
  TrackedKernel& tracked = *tracked_kernel(api, kernel);
  TrackedQueue& lane = tracked_queue(api, queue);
  const Geometry asked = geometry_of(axes, offset, global, local);
  Launch launch{kernel, tracked, lane, asked};
  if (waits.count != 0) hold_stretch(lane);

  const std::uint64_t number = count_launch(tracked);
  const auto snapshot = tracked.wanted_launches.empty()
                            ? nullptr
                            : Snapshot::begin(api, queue, tracked, asked, number, waits);
  const bool is_first = is_first_launch(tracked, asked);
  Pending pending = plan_launch(lane, *tracked.shared, asked,
                                lane.must_time(waits.count, event) || is_first || snapshot);
  CommandRecord& command = pending.command;
  cl_event* const own = command.is_timed != 0 ? &pending.event : event;
  cl_int status = CL_SUCCESS;
  {
    // A check's own commands are timed.
    const Enqueueing enqueueing(lane, queue,
                                own == event && event != nullptr && tracked.replacements.empty());
    CommandChain check(api, queue, waits);
    // A capture is of the application's own kernel.
    if (!tracked.replacements.empty())
      command.swap = snapshot ? Swap::captured : swap_launch(call, check, launch, number, own);
    if (command.swap != Swap::replaced)
      status = enqueue(snapshot ? snapshot->waits() : check.launch_waits(), own);
  }
  if (status != CL_SUCCESS) {
    if (snapshot) Snapshot::finish(snapshot, nullptr);
    log_record(Record::call, call.record);
    return status;
  }

  if (follows_data())
    state().uploads += hash_of({reinterpret_cast<const char*>(&asked), sizeof asked});
  if (snapshot) Snapshot::finish(snapshot, pending.event);
  command.axes = static_cast<std::uint8_t>(launch.geometry.axes);
  command.global = launch.geometry.global;
  std::ranges::transform(launch.geometry.local, command.local.begin(),
                         [](std::uint64_t size) { return static_cast<std::uint32_t>(size); });
  // A command that waits for a user event can start late for that reason alone.
  const bool may_be_held = waits.count != 0 && state().has_user_events;
  command.is_first = is_first && !may_be_held ? 1 : 0;
  track_command(call, lane, pending, event);
  if (snapshot) snapshot->time_later_reads();
  return status;
}

}  // namespace cldyno::recorder
