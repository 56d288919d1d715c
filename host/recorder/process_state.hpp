// What the recorder knows of the process that it is in.
//
// One lock guards it all. No thread calls a driver while it holds that lock, since a driver may
// hold a lock of its own while it runs the application's callbacks, which call OpenCL in turn.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>

#include "recorder/capture_choice.hpp"
#include "recorder/check_format.hpp"
#include "recorder/driver_call.hpp"
#include "recorder/entries.hpp"
#include "recorder/sampling.hpp"

namespace cldyno::recorder {

class Lock {
 public:
  Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

  // If this is so when OpenCL is called, a signal handler has interrupted the recorder.
  static bool is_held_by_this_thread();
};

// A Registry holds data for each handle for as long as the application holds the handle. The data
// is destroyed outside the lock.
template <class Data>
class Registry {
 public:
  Registry() { ++version; }

  // Returns the handle's data. An existing entry is replaced, unless `is_kept` accepts it.
  std::shared_ptr<Data> add(const void* handle, const std::shared_ptr<Data>& data,
                            bool (*is_kept)(const Data&) = nullptr) {
    Item item{data, 1};
    const Lock lock;
    if (const auto first = items_.find(handle);
        is_kept != nullptr && first != items_.end() && is_kept(*first->second.data))
      return first->second.data;
    if (handle != nullptr) std::swap(items_[handle], item);
    ++version;
    return data;
  }

  std::shared_ptr<Data> find(const void* handle) const {
    const Lock lock;
    const auto found = items_.find(handle);
    return found != items_.end() ? found->second.data : nullptr;
  }

  void retain(const void* handle) {
    const Lock lock;
    if (const auto found = items_.find(handle); found != items_.end()) ++found->second.references;
  }

  void release(const void* handle) {
    std::shared_ptr<Data> last;
    const Lock lock;
    const auto found = items_.find(handle);
    if (found == items_.end() || --found->second.references > 0) return;
    last = std::move(found->second.data);
    items_.erase(found);
    ++version;
  }

  // This is find() for a handle that the caller holds and uses again and again. It takes no lock
  // for a handle that the thread has asked for before, while nothing has been added or removed.
  Data* find_held(const void* handle) const {
    struct Found {
      const void* handle = nullptr;
      std::uint64_t version = 0;
      Data* data = nullptr;
    };
    thread_local std::array<Found, 256> recent;
    Found& last = recent[reinterpret_cast<std::uintptr_t>(handle) * 0x9E3779B97F4A7C15 >> 56];
    if (const std::uint64_t now = version; last.handle != handle || last.version != now)
      last = {handle, now, find(handle).get()};
    return last.data;
  }

 private:
  // A forked child makes new registries, and this goes on counting.
  static inline std::atomic<std::uint64_t> version = 1;

  struct Item {
    std::shared_ptr<Data> data;
    std::size_t references = 0;
  };
  std::unordered_map<const void*, Item> items_;
};

struct TrackedQueue;
struct TrackedProgram;
struct TrackedKernel;
struct TrackedMemory;
struct TrackedSampler {};
class Snapshot;
class Replacement;
struct Checks;

using TimesByKind = std::unordered_map<std::uint64_t, LaunchTimes>;

// A SharedKernel stands for all kernel objects of one name whose programs have the same identity.
struct SharedKernel {
  std::uint32_t id = 0;
  std::atomic<std::uint64_t> launches = 0;
  // The lock guards these.
  TimesByKind times;                      // by a hash of the geometry and the device
  std::unique_ptr<CaptureChoice> choice;  // if it is to be captured, and no launch was named
};

struct State {
  explicit State(const std::string& folder) : log(folder) {}

  LogWriter log;
  Registry<TrackedQueue> queues;
  Registry<TrackedProgram> programs;
  Registry<TrackedKernel> kernels;
  Registry<TrackedMemory> memory;
  Registry<TrackedSampler> samplers;
  std::map<std::pair<std::string, std::uint64_t>, SharedKernel> shared_kernels;
  std::map<std::string, std::uint32_t> device_ids;
  std::set<std::string> bypasses;
  // These are the host's addresses that the latest downloads without a wait went to.
  std::deque<std::pair<std::uintptr_t, std::uintptr_t>> staging;
  std::uint32_t queue_count = 0;
  std::vector<std::shared_ptr<TrackedQueue>> busy_queues;  // those with commands that have no times
  std::vector<std::shared_ptr<Snapshot>> snapshots;        // those that are still being read
  std::atomic<bool> has_snapshots = false, has_user_events = false;
  Checks* checks = nullptr;  // of replacements
  // This is a sum of hashes of what was sent to the devices: data, arguments and sizes.
  std::atomic<std::uint64_t> uploads = 0;
  std::atomic<std::uint64_t> sent_bytes = 0, memory_count = 0;
  std::atomic<std::uint64_t> speculative_bytes = 0;  // in snapshots that are under way
  std::array<std::atomic<std::int32_t>, object_kinds> unlogged_references{};
  std::array<std::atomic<std::uint64_t>, function_names.size()> quick_calls{};
  Pace pace;
};

// A forked child starts with a new state, and a log of its own.
State& state();
bool has_state();

struct Settings {
  std::string folder;  // empty if the process is not being recorded
  std::string source_store;
  // These are the recorder's own path, and the two lists that name it, as `record` set them.
  std::string library, layers, drivers;
  std::uint64_t capture_bytes = 0;
  std::uint64_t command = 0;  // a hash of the application's command line
  bool times_every_launch = false;
  std::vector<Entries> captures, replacements;
};
const Settings& settings();

// Arguments and uploads are followed closely only for captures and replacements.
inline bool follows_data() {
  return !settings().captures.empty() || !settings().replacements.empty();
}

// Returns null if the board cannot be mapped.
Board* board();

// After its first calls, a quick function is timed at a stride that few periods divide.
constexpr std::uint64_t quick_calls_timed = 256, quick_call_stride = 61;

template <Function Which>
Call::Weights weights_of_call() {
  if constexpr (is_quick(Which)) {
    const std::uint64_t count = ++state().quick_calls[static_cast<std::size_t>(Which)];
    if (count <= quick_calls_timed) return {};
    if ((count - quick_calls_timed) % quick_call_stride != 0) return {0, 0};
    return {quick_call_stride, 1};
  } else if constexpr (Which == Function::clEnqueueNDRangeKernel) {
    // Reading the clock twice more would be a third of the recorder's work for a plain launch.
    thread_local std::uint64_t count = 0;
    if (follows_data()) return {};
    return {1, static_cast<std::uint8_t>(++count % quick_call_stride == 0 ? quick_call_stride : 0)};
  } else {
    return {};
  }
}
// Logs the quick calls since the last that were timed.
void log_untimed_calls();

// Counts references that the application has taken, or given up if `change` is negative.
void count_references(Object object, std::int32_t change);

template <class Body>
void log_record(Record kind, const Body& body, std::string_view text = {}) {
  State& process = state();
  const Lock lock;
  process.log.write(kind, body, text);
}

}  // namespace cldyno::recorder
