#include "support/process.hpp"

#include <sched.h>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <fstream>
#include <sstream>
#include <thread>

#include "support/interrupt.hpp"
#include "support/text.hpp"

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

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double seconds_waiting_for_cores() {
  double waited_ns = 0;
  std::error_code missing;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", missing)) {
    double running = 0;
    double waiting = 0;
    std::ifstream(thread.path() / "schedstat") >> running >> waiting;
    waited_ns += waiting;
  }
  return waited_ns * 1e-9;
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", ::gmtime_r(&now, &parts))};
}

std::filesystem::path executable_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path own_library(const std::string& name) {
  for (const char* folder : {".", "../lib/cldyno"}) {
    auto path = (executable_path().parent_path() / folder / name).lexically_normal();
    if (std::filesystem::exists(path)) return path;
  }
  return {};
}

std::string package_name(const std::string& debian_name, const std::string& os_release) {
  // The columns are the start of Debian's name, Fedora's name, and Arch's.
  constexpr std::array<std::array<const char*, 3>, 4> names{
      {{"llvm-spirv", "spirv-llvm-translator", "spirv-llvm-translator"},
       {"pocl-opencl-icd", "pocl", "pocl"},
       {"openmpi-bin", "openmpi", "openmpi"},
       {"libopenmpi-dev", "openmpi-devel", "openmpi"}}};
  std::string ids;
  std::ifstream file(os_release);
  for (std::string line; std::getline(file, line);) ids += line.starts_with("ID") ? line + " " : "";
  for (const auto& [debian, fedora, arch] : names) {
    if (debian_name.starts_with(debian) && mentions(ids, "fedora")) return fedora;
    if (debian_name.starts_with(debian) && mentions(ids, "arch")) return arch;
  }
  return debian_name;
}

int usable_cores() {
  const int count = CPU_COUNT(&start_cores);
  return count > 0 ? count : std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

std::vector<int> usable_core_ids() {
  std::vector<int> ids;
  for (std::size_t id = 0; id < CPU_SETSIZE; ++id) {
    if (CPU_ISSET(id, &start_cores)) ids.push_back(static_cast<int>(id));
  }
  return ids;
}

double load_of_cores(double seconds) {
  const std::vector<int> cores = usable_core_ids();
  // A core's line has its ticks in eight states, of which the fourth and the fifth are idle.
  const auto ticks = [&] {
    std::pair<double, double> busy_and_all;
    std::ifstream file("/proc/stat");
    for (std::string line; std::getline(file, line);) {
      std::istringstream words(line);
      std::string name;
      words >> name;
      if (std::ranges::none_of(cores,
                               [&](int core) { return name == "cpu" + std::to_string(core); }))
        continue;
      double count = 0;
      for (int state = 0; state < 8 && words >> count; ++state) {
        busy_and_all.first += state == 3 || state == 4 ? 0 : count;
        busy_and_all.second += count;
      }
    }
    return busy_and_all;
  };
  const auto before = ticks();
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  const auto after = ticks();
  return (after.first - before.first) / std::max(1.0, after.second - before.second);
}

void use_all_cores() { ::sched_setaffinity(0, sizeof start_cores, &start_cores); }

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

pid_t spawn_program(const std::string& path, std::vector<std::string> arguments,
                    std::vector<std::string> environment,
                    const std::vector<std::pair<int, int>>& descriptors) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (const auto& [ours, theirs] : descriptors)
    ::posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t pid = 0;
  auto variables = pointers_to(environment);
  const int error =
      ::posix_spawn(&pid, path.c_str(), &actions, &attributes, pointers_to(arguments).data(),
                    environment.empty() ? environ : variables.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) return 0;
  stop_on_interrupt(pid);
  return pid;
}

int end_program(pid_t pid) {
  int status = 0;
  ::kill(-pid, SIGKILL);
  while (::waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  forget_child(pid);
  return status;
}

}  // namespace cldyno
