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

}  // namespace

cl_int enqueue_launch(Call& call, cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                      const std::size_t* offset, const std::size_t* global,
                      const std::size_t* local, WaitList waits, cl_event* event) {
  const Api& api = call.api;
  const auto enqueue = [&](WaitList after, cl_event* result) {
    return call(api.clEnqueueNDRangeKernel, queue, kernel, axes, offset, global, local, after.count,
                after.events, result);
  };
  if (kernel == nullptr || global == nullptr || axes == 0 || axes > 3) return enqueue(waits, event);
  call.is_logged = false;
  TrackedKernel* tracked = tracked_kernel(api, kernel);
  TrackedQueue& lane = tracked_queue(api, queue);
  const Geometry asked = geometry_of(axes, offset, global, local);
  Launch launch{kernel, *tracked, lane, asked};
  const Geometry& geometry = launch.geometry;
  // A command that waits for a user event can start late for that reason alone.
  const bool may_be_held = waits.count != 0 && state().has_user_events;

  const bool is_counted = !tracked->wanted_launches.empty() || !tracked->replacements.empty();
  const std::uint64_t number = is_counted ? ++tracked->shared->launches : 0;
  const auto snapshot = std::ranges::count(tracked->wanted_launches, number) != 0
                            ? Snapshot::begin(api, queue, *tracked, geometry, number, waits)
                            : nullptr;
  CommandRecord command{};
  cl_event own = nullptr;
  CommandChain check(api, queue, waits);
  // A capture is of the application's own kernel.
  if (!tracked->replacements.empty())
    command.swap = snapshot ? Swap::captured : swap_launch(call, check, launch, number, &own);
  const cl_int status = command.swap == Swap::replaced
                            ? CL_SUCCESS
                            : enqueue(snapshot ? snapshot->waits() : check.launch_waits(), &own);
  if (snapshot) Snapshot::finish(snapshot, status == CL_SUCCESS ? own : nullptr);
  if (status != CL_SUCCESS) {
    log_record(Record::call, call.record);
    return status;
  }

  if (follows_data())
    state().uploads += hash_of({reinterpret_cast<const char*>(&asked), sizeof asked});
  if (event != nullptr) *event = own;
  if (event != nullptr && own != nullptr) api.clRetainEvent(own);
  command.activity = Activity::launch;
  command.kernel = tracked->shared->id;
  command.axes = static_cast<std::uint8_t>(geometry.axes);
  command.global = geometry.global;
  std::ranges::transform(geometry.local, command.local.begin(),
                         [](std::uint64_t size) { return static_cast<std::uint32_t>(size); });
  command.is_first = static_cast<std::uint8_t>(is_first_launch(*tracked, geometry) && !may_be_held);
  track_command(call, lane, command, own);
  return status;
}

}  // namespace cldyno::recorder
