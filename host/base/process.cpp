#include "base/process.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <mutex>
#include <thread>
#include <vector>

namespace cldyno {
namespace {

double start_seconds;
cpu_set_t start_cores;

void record_start(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  start_seconds = now_seconds();
  ::sched_getaffinity(0, sizeof start_cores, &start_cores);
}

// The loader runs this section before the constructors of shared libraries, libgomp's included.
[[gnu::section(".preinit_array"), gnu::used]] auto* const start_hook = &record_start;

}  // namespace

double now_seconds() {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

double process_start_seconds() { return start_seconds; }

std::filesystem::path executable_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

int usable_cores() {
  const int count = CPU_COUNT(&start_cores);
  return count > 0 ? count : std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

void use_all_cores() { ::sched_setaffinity(0, sizeof start_cores, &start_cores); }

void parallel_for(std::int64_t count, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t)>& body) {
  std::atomic<std::int64_t> next = 0;
  std::once_flag first_failure;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (auto begin = next.fetch_add(grain); begin < count; begin = next.fetch_add(grain)) {
        body(begin, std::min(count, begin + grain));
      }
    } catch (...) {
      next = count;
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
  };
  {
    const auto threads = std::min<std::int64_t>(usable_cores(), (count + grain - 1) / grain);
    std::vector<std::jthread> helpers;
    for (std::int64_t i = 1; i < threads; ++i) {
      helpers.emplace_back([&] {
        use_all_cores();
        work();
      });
    }
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cldyno
