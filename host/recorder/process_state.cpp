#include "recorder/process_state.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

namespace cldyno::recorder {
namespace {

// Nothing here is ever destroyed, since applications call OpenCL from their own destructors.
pthread_mutex_t state_mutex = PTHREAD_MUTEX_INITIALIZER;
std::atomic<State*> current_state;
thread_local bool holds_lock = false;
thread_local pid_t thread_id = 0;

void forget_parent() {
  ::pthread_mutex_init(&state_mutex, nullptr);
  current_state = nullptr;
  thread_id = 0;
}

Settings* read_settings() {
  const char* folder = std::getenv(folder_variable);
  const Entries entries(folder != nullptr ? get_file(std::string(folder) + "/settings") : "");
  if (!entries.has("capture_bytes")) return new Settings;
  ::pthread_atfork(nullptr, nullptr, forget_parent);
  return new Settings{folder,
                      entries.text("source_store"),
                      entries.text("library"),
                      entries.text("layers"),
                      entries.text("drivers"),
                      entries.number("capture_bytes"),
                      entries.number("command"),
                      entries.has("every_launch"),
                      entries.all("capture"),
                      entries.all("replacement")};
}

}  // namespace

Lock::Lock() {
  holds_lock = true;
  ::pthread_mutex_lock(&state_mutex);
}

Lock::~Lock() {
  ::pthread_mutex_unlock(&state_mutex);
  holds_lock = false;
}

bool Lock::is_held_by_this_thread() { return holds_lock; }

const Settings& settings() {
  static const Settings* const read = read_settings();
  return *read;
}

Board* board() {
  static const Mapping* const file = new Mapping(settings().folder + "/board");
  return file->size() == sizeof(Board) ? reinterpret_cast<Board*>(file->data()) : nullptr;
}

bool has_state() { return current_state != nullptr; }

State& state() {
  if (State* known = current_state) return *known;
  const std::string& folder = settings().folder;
  const Lock lock;
  if (current_state == nullptr) current_state = new State(folder);
  return *current_state;
}

void count_references(Object object, std::int32_t change) {
  constexpr std::int32_t least_logged = 8;
  auto& unlogged = state().unlogged_references.at(static_cast<std::size_t>(object));
  if (std::abs(unlogged.fetch_add(change) + change) >= least_logged)
    log_record(Record::references, ReferenceRecord{object, unlogged.exchange(0)});
}

void Call::count_own_time(std::uint64_t end) const {
  const std::uint64_t start = record.end;
  constexpr std::uint64_t short_nanoseconds = 50'000;
  constexpr std::uint64_t most_summed = 1'000'000'000;
  if (end - start > short_nanoseconds)
    return log_record(Record::own, OwnRecord{start, end, static_cast<std::uint32_t>(thread_id), 0});
  if (unlogged_own_nanoseconds < most_summed)
    unlogged_own_nanoseconds += own_weight * static_cast<std::uint32_t>(end - start);
}

void log_untimed_calls() {
  const std::uint64_t now = now_nanoseconds();
  for (std::size_t i = 0; i < function_names.size(); ++i) {
    const std::uint64_t count = state().quick_calls.at(i).exchange(0);
    const auto left = static_cast<std::uint8_t>(
        count > quick_calls_timed ? (count - quick_calls_timed) % quick_call_stride : 0);
    if (left != 0)
      log_record(Record::call,
                 CallRecord{now, now, 0, static_cast<Function>(i), Role::other, left});
  }
}

Call::Timer::Timer(Call& timed) : call(timed) {
  if (thread_id == 0) thread_id = ::gettid();
  call.record.thread = static_cast<std::uint32_t>(thread_id);
  call.record.start = now_nanoseconds();
  if (call.own_weight != 0) call.count_own_time(call.record.start);
  if (call.record.role != Role::other) log_record(Record::entered, call.record);
}

Call::Timer::~Timer() {
  call.record.end = now_nanoseconds();
  if (call.is_logged) log_record(Record::call, call.record);
}

}  // namespace cldyno::recorder
