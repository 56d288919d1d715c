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

}  // namespace

Snapshot::Snapshot(const Api& api, cl_command_queue queue, std::string folder, WaitList waits)
    : api_(api), chain_(api, queue, waits), folder_(std::move(folder)) {}

Snapshot::~Snapshot() {
  if (launch_ != nullptr) api_.clReleaseEvent(launch_);
}

std::shared_ptr<Snapshot> Snapshot::begin(const Api& api, cl_command_queue queue,
                                          const TrackedKernel& kernel, const Geometry& geometry,
                                          std::uint64_t number, WaitList waits) {
  const std::string folder =
      settings().folder + "/captures/" + std::to_string(number) + "-" + kernel.name;
  if (::mkdir(folder.c_str(), 0700) != 0) return nullptr;
  auto snapshot = std::make_shared<Snapshot>(api, queue, folder, waits);
  const LaunchMemory memory = memory_of(api, kernel);
  snapshot->regions_ = memory.regions;
  snapshot->problem_ = missing_source(*kernel.program);
  if (snapshot->problem_.empty()) snapshot->problem_ = unknown_in_arguments(kernel);
  if (snapshot->problem_.empty() && snapshot->reserve_files() &&
      put_file(
          folder + "/launch",
          describe_launch(tracked_queue(api, queue), kernel, geometry, memory, number).bytes())) {
    snapshot->read_regions(false);
    return snapshot;
  }
  // Files that were reserved in vain must not take the room of the log, or of other captures.
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(folder, ignored))
    std::filesystem::remove(file, ignored);
  const std::string problem = snapshot->problem_;
  snapshot.reset();
  if (!problem.empty()) put_file(folder + "/problem", problem);
  return nullptr;
}

bool Snapshot::reserve_files() {
  std::uint64_t needed = 0;
  for (const Region& region : regions_) needed += region.bytes * (region.is_read_only() ? 1 : 2);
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
    snapshot->read_regions(true);
  } else {
    snapshot->problem_ = "the driver refused that launch; choose another, as in NAME:2";
  }
  api.clFlush(snapshot->chain_.queue);
  if (!snapshot->problem_.empty()) put_file(snapshot->folder_ + "/problem", snapshot->problem_);
  State& process = state();
  const Lock lock;
  process.snapshots.push_back(snapshot);
  process.has_snapshots = true;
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
  const bool failed = value_of<cl_int>(api_.clGetEventInfo, chain_.last(),
                                       cl_uint{CL_EVENT_COMMAND_EXECUTION_STATUS}) < 0;
  if (failed) put_file(folder_ + "/problem", "that launch failed on the device");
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
    const Lock lock;
    std::erase(process.snapshots, snapshot);
    process.has_snapshots = !process.snapshots.empty();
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
