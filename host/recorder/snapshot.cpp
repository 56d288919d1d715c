#include "recorder/snapshot.hpp"

#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

namespace cldyno::recorder {
namespace {

// The limit is for all captures of all processes, so the files on disk are what is counted.
std::uint64_t bytes_captured() {
  std::uint64_t total = 0;
  std::error_code error;
  std::filesystem::recursive_directory_iterator file(settings().folder + "/captures", error);
  for (; !error && file != decltype(file)(); file.increment(error)) {
    std::error_code no_file;
    const auto size = file->file_size(no_file);
    if (!no_file) total += size;
  }
  return total;
}

using Need = CaptureChoice::Need;

std::uint64_t work_items_of(const Geometry& geometry) {
  std::uint64_t items = 1;
  for (std::size_t axis = 0; axis < geometry.axes; ++axis) items *= geometry.global.at(axis);
  return items;
}

}  // namespace

Snapshot::Snapshot(const Api& api, cl_command_queue queue, const TrackedKernel& kernel,
                   std::uint64_t number, WaitList waits)
    : api_(api),
      chain_(api, queue, waits),
      queue_(tracked_queue(api, queue).shared_from_this()),
      kernel_(*kernel.shared),
      wanted_(kernel.wanted_launches),
      candidate_{number},
      stem_(settings().folder + "/captures/" +
            std::to_string(hash_of(kernel.name) ^ kernel.program->identity)),
      folder_(stem_ + "-" + std::to_string(number)) {
  for (cl_event event : std::span(waits.events, waits.events != nullptr ? waits.count : 0)) {
    if (event != nullptr && api.clRetainEvent(event) == CL_SUCCESS)
      awaited_.emplace_back(event, api.clReleaseEvent);
  }
}

Snapshot::~Snapshot() {
  if (launch_ != nullptr) api_.clReleaseEvent(launch_);
  give_up_room();
}

void Snapshot::give_up_room() {
  before_.clear();
  after_.clear();
  state().speculative_bytes -= std::exchange(speculative_bytes_, 0);
}

std::shared_ptr<Snapshot> Snapshot::begin(const Api& api, cl_command_queue queue,
                                          const TrackedKernel& kernel, const Geometry& geometry,
                                          std::uint64_t number, WaitList waits) {
  CaptureChoice* choice = kernel.shared->choice.get();
  const std::uint64_t work_items = work_items_of(geometry);
  const auto [need, dropped] = [&] {
    const Lock lock;
    return choice != nullptr ? choice->decide(number, work_items) : CaptureChoice::Decision();
  }();
  if (need == Need::none && std::ranges::count(kernel.wanted_launches, number) == 0) return nullptr;
  auto snapshot = std::make_shared<Snapshot>(api, queue, kernel, number, waits);
  snapshot->need_ = need;
  snapshot->candidate_.work_items = work_items;
  snapshot->drop(dropped);
  // The first process to launch the kernel is the one that chooses.
  if (need == Need::first && dropped == 0 && ::mkdir(snapshot->stem_.c_str(), 0700) != 0) {
    snapshot->need_ = Need::none;
  } else if (need == Need::first) {
    put_file(snapshot->stem_ + "/chosen", std::to_string(number));
  }
  const bool is_ready = snapshot->prepare(kernel, geometry);
  if (need != Need::none && (!is_ready || snapshot->need_ == Need::none)) {
    const Lock lock;
    choice->abandon(need == Need::first);
  }
  if (!is_ready) return nullptr;
  snapshot->queue_->gate.close();
  snapshot->read_regions(false);
  snapshot->time_reads(0);
  return snapshot;
}

bool Snapshot::prepare(const TrackedKernel& kernel, const Geometry& geometry) {
  const std::uint64_t number = candidate_.number;
  const bool is_named = std::ranges::count(wanted_, number) != 0;
  if (need_ == Need::none && !is_named) return false;
  const LaunchMemory memory = memory_of(api_, kernel);
  regions_ = memory.regions;
  if (!is_named && need_ == Need::speculative && !has_room_to_speculate()) return false;
  if (::mkdir(folder_.c_str(), 0700) != 0) return false;
  problem_ = missing_source(*kernel.program);
  if (problem_.empty()) problem_ = unknown_in_arguments(kernel);
  if (candidate_.work_items == 0) problem_ = "its global size is 0, so it runs nothing";
  const bool is_ready =
      problem_.empty() && reserve_files() &&
      put_file(folder_ + "/launch",
               describe_launch(*queue_, kernel, geometry, memory, number).bytes());
  if (!is_ready) {
    // Files that were reserved in vain must not take the room of the log, or of other captures.
    before_.clear();
    after_.clear();
    std::error_code ignored;
    for (const auto& file : std::filesystem::directory_iterator(folder_, ignored))
      std::filesystem::remove(file, ignored);
    if (!problem_.empty()) put_file(folder_ + "/problem", problem_);
  }
  Entries about;
  about.add("kernel", kernel.name).add("identity", kernel.program->identity);
  put_file(folder_ + "/about", about.add("number", number).bytes());
  return is_ready;
}

std::uint64_t Snapshot::bytes() const {
  std::uint64_t sum = 0;
  for (const Region& region : regions_) sum += region.bytes * (region.is_read_only() ? 1 : 2);
  return sum;
}

// Such snapshots must not take the room of other kernels' captures.
bool Snapshot::has_room_to_speculate() {
  constexpr std::uint64_t least_bytes = 2 << 20;
  speculative_bytes_ = std::max(bytes(), least_bytes);
  return (state().speculative_bytes += speculative_bytes_) <= settings().capture_bytes / 8;
}

void Snapshot::drop(std::uint64_t number) const {
  std::error_code ignored;
  if (number != 0 && std::ranges::count(wanted_, number) == 0)
    std::filesystem::remove_all(stem_ + "-" + std::to_string(number), ignored);
}

void Snapshot::offer_to_choice() {
  if (need_ == Need::none) return;
  const auto time = [&](cl_uint name) {
    return static_cast<double>(value_of<cl_ulong>(api_.clGetEventProfilingInfo, launch_, name));
  };
  if (problem_.empty() && !has_failed()) {
    candidate_.seconds = 1e-9 * (time(CL_PROFILING_COMMAND_END) - time(CL_PROFILING_COMMAND_START));
    for (std::size_t i = 0; i < after_.size() && !candidate_.changes_memory; ++i)
      candidate_.changes_memory =
          after_[i].size() != 0 &&
          std::memcmp(before_[i].data(), after_[i].data(), after_[i].size()) != 0;
  }
  std::optional<Lock> lock(std::in_place);
  const std::uint64_t dropped = kernel_.choice->settle(candidate_);
  if (dropped != candidate_.number) put_file(stem_ + "/chosen", std::to_string(candidate_.number));
  lock.reset();
  drop(dropped);
}

void Snapshot::time_reads(std::size_t first) {
  if (first < chain_.events.size())
    track_own(*queue_, kernel_, chain_.events[first].get(), chain_.last(), reads_called_);
}

void Snapshot::time_later_reads() { time_reads(later_reads_); }

bool Snapshot::reserve_files() {
  const std::uint64_t needed = bytes();
  if (const std::uint64_t total = needed + bytes_captured(); total > settings().capture_bytes) {
    problem_ = "its " + std::to_string(needed) +
               " bytes of data would pass the limit for all captures; give --capture-limit " +
               std::to_string((total >> 20) + 1) + "M";
    return false;
  }
  return std::ranges::all_of(regions_, [&](const Region& region) {
    const std::string stem = folder_ + "/" + std::to_string(before_.size());
    before_.emplace_back(stem + ".before", region.bytes);
    after_.push_back(region.is_read_only() ? Mapping() : Mapping(stem + ".after", region.bytes));
    return before_.back().size() != 0 && (region.is_read_only() || after_.back().size() != 0);
  });
}

void Snapshot::read_region(const Region& region, char* target) {
  constexpr std::array<std::size_t, 3> corner{};
  const bool is_image = region.is_image();
  const bool is_hidden = (region.flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) != 0;
  constexpr cl_bool no_wait = CL_FALSE;
  constexpr std::size_t zero = 0;
  if (!is_hidden && is_image)
    return chain_.enqueue(api_.clEnqueueReadImage, region.memory, no_wait, corner.data(),
                          region.pixels.data(), zero, zero, target);
  if (!is_hidden)
    return chain_.enqueue(api_.clEnqueueReadBuffer, region.memory, no_wait, region.start,
                          region.bytes, target);
  cl_int status = CL_SUCCESS;
  cl_mem staging = api_.clCreateBuffer(
      value_of<cl_context>(api_.clGetMemObjectInfo, region.memory, cl_uint{CL_MEM_CONTEXT}),
      CL_MEM_READ_WRITE, region.bytes, nullptr, &status);
  if (staging == nullptr) {
    chain_.status = status;
    return;
  }
  if (is_image) {
    chain_.enqueue(api_.clEnqueueCopyImageToBuffer, region.memory, staging, corner.data(),
                   region.pixels.data(), zero);
  } else {
    chain_.enqueue(api_.clEnqueueCopyBuffer, region.memory, staging, region.start, zero,
                   region.bytes);
  }
  chain_.enqueue(api_.clEnqueueReadBuffer, staging, no_wait, zero, region.bytes, target);
  api_.clReleaseMemObject(staging);
}

void Snapshot::read_regions(bool after) {
  reads_called_ = now_nanoseconds();
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    if (char* target = (after ? after_ : before_)[i].data()) read_region(regions_[i], target);
  }
  if (chain_.status != CL_SUCCESS)
    problem_ = "the driver refused to read its memory, with error " + std::to_string(chain_.status);
}

void Snapshot::finish(const std::shared_ptr<Snapshot>& snapshot, cl_event launch) {
  const Api& api = snapshot->api_;
  if (launch != nullptr) {
    api.clRetainEvent(launch);
    api.clRetainEvent(launch);
    snapshot->launch_ = launch;
    snapshot->chain_.follow(launch);
    snapshot->later_reads_ = snapshot->chain_.events.size();
    snapshot->read_regions(true);
  } else {
    snapshot->problem_ = "the driver refused that launch";
  }
  if (!snapshot->queue_->gate.open())
    snapshot->problem_ = "another thread's command got between that launch and the reads of it";
  api.clFlush(snapshot->chain_.queue);
  if (!snapshot->problem_.empty()) put_file(snapshot->folder_ + "/problem", snapshot->problem_);
  State& process = state();
  const Lock lock;
  process.snapshots.push_back(snapshot);
  process.has_snapshots = true;
}

// Not every driver passes a failure down a chain.
bool Snapshot::has_failed() const {
  const auto failed = [&](const Owned<cl_event>& event) {
    return value_of<cl_int>(api_.clGetEventInfo, event.get(),
                            cl_uint{CL_EVENT_COMMAND_EXECUTION_STATUS}) < 0;
  };
  return std::ranges::any_of(awaited_, failed) || std::ranges::any_of(chain_.events, failed);
}

bool Snapshot::settle(bool after_wait) {
  // Another thread's command can stand between the launch and a read, so the wait has an end.
  constexpr int most_milliseconds = 10000;
  if (chain_.last() == nullptr) return true;
  if (!has_ended(api_, after_wait && launch_ != nullptr ? launch_ : chain_.last())) return false;
  for (int waited = 0; !has_ended(api_, chain_.last()); ++waited) {
    if (waited == most_milliseconds) return false;
    ::poll(nullptr, 0, 1);
  }
  if (has_failed())
    put_file(folder_ + "/problem", "that launch failed on the device, or was cancelled");
  ::mkdir((folder_ + "/done").c_str(), 0700);
  return true;
}

void Snapshot::settle_all(bool after_wait) {
  State& process = state();
  std::vector<std::shared_ptr<Snapshot>> all;
  {
    const Lock lock;
    all = process.snapshots;
  }
  for (const auto& snapshot : all) {
    if (!snapshot->settle(after_wait)) continue;
    {
      const Lock lock;
      if (std::erase(process.snapshots, snapshot) == 0) continue;  // another thread was first
      process.has_snapshots = !process.snapshots.empty();
    }
    snapshot->offer_to_choice();
    snapshot->give_up_room();  // a delayed callback keeps the snapshot for ever
  }
}

bool Snapshot::delay_callback(cl_event event, EventCallback callback, void* data) {
  struct Delayed {
    std::shared_ptr<Snapshot> snapshot;
    EventCallback callback;
    void* data;
  };
  std::vector<std::shared_ptr<Snapshot>> found;
  if (extend({1, &event}, found).empty()) return false;
  const auto call_back = [](cl_event, cl_int status, void* pointer) {
    // This is not freed, since some drivers hold the event's lock here, which releasing it would
    // need.
    const auto* delayed = static_cast<Delayed*>(pointer);
    if (status == CL_COMPLETE) ::mkdir((delayed->snapshot->folder_ + "/done").c_str(), 0700);
    delayed->callback(delayed->snapshot->launch_, status, delayed->data);
  };
  const auto& snapshot = found.front();
  return snapshot->api_.clSetEventCallback(snapshot->chain_.last(), CL_COMPLETE, call_back,
                                           new Delayed{snapshot, callback, data}) == CL_SUCCESS;
}

std::vector<cl_event> Snapshot::extend(WaitList waits,
                                       std::vector<std::shared_ptr<Snapshot>>& kept) {
  State& process = state();
  if (!process.has_snapshots || waits.events == nullptr) return {};
  std::vector<cl_event> events(waits.events, waits.events + waits.count);
  const Lock lock;
  for (const auto& snapshot : process.snapshots) {
    if (snapshot->launch_ == snapshot->chain_.last() || snapshot->launch_ == nullptr ||
        std::ranges::count(events, snapshot->launch_) == 0)
      continue;
    kept.push_back(snapshot);
    events.push_back(snapshot->chain_.last());
  }
  if (kept.empty()) events.clear();
  return events;
}

}  // namespace cldyno::recorder
