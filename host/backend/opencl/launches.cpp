#include "backend/opencl/launches.hpp"

#include <thread>
#include <utility>

#include "backend/opencl/device_image.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// This many queued launches keep the device from waiting for the host, and bound the events held.
constexpr std::int64_t max_pending = 256;

}  // namespace

cl::NDRange range_of(const Shape& sizes) {
  const auto size = [&](std::size_t axis) { return static_cast<std::size_t>(sizes[axis]); };
  switch (sizes.size()) {
    case 0: return cl::NullRange;
    case 1: return {size(0)};
    case 2: return {size(0), size(1)};
    default: return {size(0), size(1), size(2)};
  }
}

void ReadyLaunch::set_arguments(std::int64_t step, const Handles& handles) {
  for (cl_uint index = 0; index < launch->arguments.size(); ++index) {
    const Argument& argument = launch->arguments[index];
    try {
      if (const auto* passed = std::get_if<Argument::BufferName>(&argument.content)) {
        kernel.setArg(index, handles(*passed));
      } else if (std::holds_alternative<Argument::NullPointer>(argument.content)) {
        kernel.setArg(index, cl::Memory());
      } else if (const auto* sampler = std::get_if<ImageSampler>(&argument.content)) {
        if (!samplers.contains(index))
          samplers[index] = make_sampler(kernel.getInfo<CL_KERNEL_CONTEXT>(), *sampler);
        kernel.setArg(index, samplers.at(index));
      } else if (argument.local_bytes() != 0) {
        kernel.setArg(index, static_cast<std::size_t>(argument.local_bytes()), nullptr);
      } else {
        const auto bytes = argument.bytes_in(step);
        kernel.setArg(index, bytes.size(), bytes.data());
      }
    } catch (const cl::Error& error) {
      fail(Exit::usage,
           "{} does not take this kind of value for '{}' ({}); correct its type or its size",
           launch->entry, argument.name, describe(error));
    }
  }
}

// Returns the offset and size of one piece of a split launch. Pieces are numbered along x first.
Launches::Range Launches::piece_of(const Launch& launch, std::int64_t number) {
  if (launch.piece.empty()) return {range_of(launch.offset), range_of(launch.global)};
  Shape offset = launch.offset;
  Shape size = launch.global;
  bool last = true;
  offset.resize(launch.piece.size());
  const Shape counts = piece_counts(launch);
  for (std::size_t axis = 0; axis < launch.piece.size(); number /= counts[axis++]) {
    const std::int64_t place = number % counts[axis];
    const std::int64_t first = place * launch.piece[axis];
    offset[axis] += first;
    size[axis] = std::min(launch.piece[axis], launch.global[axis] - first);
    last = last && place + 1 == counts[axis];
  }
  return {range_of(offset), range_of(size), last};
}

Launches::Launches(cl::CommandQueue queue, std::int64_t per_step,
                   const Executor::StepDone& step_done, EventLog& log)
    : queue_(std::move(queue)), per_step_(per_step), step_done_(step_done), log_(log) {
  std::this_thread::sleep_for(
      std::chrono::duration<double>(log.clock.earliest_batch_seconds() - now_seconds()));
}

void Launches::thin_events(std::int64_t stride, std::int64_t steps) {
  stride_ = stride;
  all_launches_ = steps * per_step_;
}

cl::Event Launches::enqueue(ReadyLaunch& ready, std::int64_t step, const Handles& handles,
                            const std::vector<cl::Event>& after) {
  ready.set_arguments(step, handles);
  Range piece = piece_of(*ready.launch, 0);
  cl::Event last = enqueue_piece(ready, piece, after);
  for (std::int64_t number = 1; !piece.last; ++number) {
    const bool in_order =
        (queue_.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    piece = piece_of(*ready.launch, number);
    last = enqueue_piece(ready, piece, in_order ? std::vector<cl::Event>{} : std::vector{last});
  }
  return last;
}

cl::Event Launches::enqueue_piece(const ReadyLaunch& ready, const Range& piece,
                                  const std::vector<cl::Event>& after) {
  const Launch& launch = *ready.launch;
  enqueued_ += piece.last ? 1 : 0;
  const bool has_event =
      pending_.empty() || without_event_ + 1 >= stride_ || enqueued_ == all_launches_;
  const double before = now_seconds();
  cl::Event event;
  try {
    queue_.enqueueNDRangeKernel(ready.kernel, piece.offset, piece.size, range_of(launch.local),
                                &after, has_event ? &event : nullptr);
    if (pending_.empty()) queue_.flush();
  } catch (const cl::Error& error) {
    retire_all();  // if an earlier launch crashed, that is the cause
    if (error.err() != CL_INVALID_WORK_GROUP_SIZE && error.err() != CL_OUT_OF_RESOURCES) throw;
    fail(Exit::device,
         "the driver refused a work-group of {} ({}); its limit for this kernel is {} work-items "
         "(CL_KERNEL_WORK_GROUP_SIZE), so use a smaller one, or fewer registers",
         launch.local.empty() ? "its own choice" : crossed(launch.local), describe(error),
         ready.kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(
             queue_.getInfo<CL_QUEUE_DEVICE>()));
  }
  timing_.enqueue += now_seconds() - before;
  ++without_event_;
  if (!has_event) return event;
  pieces_pending_ += without_event_;
  pending_.push_back(
      {&launch, ready.place, before, enqueued_, std::exchange(without_event_, 0), event});
  while (pieces_pending_ > std::max(max_pending, 3 * stride_)) retire_oldest();
  step_done_(retired_ / per_step_);  // a driver may run the launch within the call
  return event;
}

Timing Launches::finish() {
  retire_all();
  if (!started_) return timing_;
  log_.clock.check(batch_);
  if (log_.clock.trusted()) return timing_;
  const double seconds = batch_.after - batch_.before;
  return {.kernel = seconds, .busy = seconds, .enqueue = timing_.enqueue, .host_clock = true};
}

void Launches::retire_all() {
  while (!pending_.empty()) retire_oldest();
}

void Launches::retire_oldest() {
  const auto [launch, place, enqueued_seconds, completed, pieces, event] =
      std::move(pending_.front());
  pending_.pop_front();
  pieces_pending_ -= pieces;
  cl_ulong start = 0;
  cl_ulong end = 0;
  try {
    event.wait();
    batch_.after = now_seconds();
    start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  } catch (const cl::Error& error) {
    fail(Exit::crashed,
         "the kernel crashed on the device ({}); look for an index out of bounds. A GPU that "
         "drives a display also aborts a launch after a few seconds, so try a smaller problem",
         describe(error));
  }
  if (!std::exchange(started_, true)) {
    const cl_ulong queued = event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
    batch_.before = enqueued_seconds;
    timing_.submit_wait =
        seconds_between(queued, event.getProfilingInfo<CL_PROFILING_COMMAND_SUBMIT>());
    timing_.queue_wait = seconds_between(queued, start);
  }
  log_.note(event, main_queue, launch->entry, enqueued_seconds, pieces);
  // Each launch without an event is taken to last as long as this one, within the time since the
  // last event. The harness replaces this estimate for a sequence of several kernels.
  const double since = seconds_between(batch_.end, end);
  const double alike = seconds_between(start, end) * static_cast<double>(pieces);
  timing_.busy += pieces == 1 ? alike : std::min(alike, since);
  if (place && stride_ == 1) {
    timing_.launches.resize(std::max(timing_.launches.size(), *place + 1));
    timing_.launches[*place] += seconds_between(start, end);
  }
  // On an out-of-order queue, launches start and end in any order.
  batch_.start = std::min(batch_.start, start);
  batch_.end = std::max(batch_.end, end);
  timing_.kernel = seconds_between(batch_.start, batch_.end);
  retired_ = completed;
  step_done_(retired_ / per_step_);
}

void EventLog::note(const cl::Event& event, const std::string& queue, const std::string& name,
                    double before_seconds, std::int64_t count) {
  const cl_ulong queued = event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
  if (batch_.empty()) {
    zero_ = queued;
    offset_seconds_ = before_seconds;
  }
  offset_seconds_ = std::max(offset_seconds_, before_seconds - seconds_between(zero_, queued));
  add_command(
      batch_,
      {queue, name, seconds_between(zero_, event.getProfilingInfo<CL_PROFILING_COMMAND_START>()),
       seconds_between(zero_, event.getProfilingInfo<CL_PROFILING_COMMAND_END>()), count},
      each_command);
}

void EventLog::end_batch() {
  if (!clock.trusted()) {
    batch_.clear();
    done_.clear();
  }
  for (Span& span : std::exchange(batch_, {})) {
    span.start += offset_seconds_;
    span.end += offset_seconds_;
    done_.push_back(span);
  }
}

std::vector<Span> EventLog::take() {
  end_batch();
  return std::exchange(done_, {});
}

}  // namespace cldyno
