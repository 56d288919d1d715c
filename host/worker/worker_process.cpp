#include "worker/worker_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/interrupt.hpp"
#include "base/process.hpp"
#include "base/units.hpp"

namespace cldyno {
namespace {

constexpr int watch_interval_ms = 100;

void check_start(bool succeeded) {
  if (succeeded) return;
  fail(Exit::environment, "cannot start a worker: {}; raise the limits on processes and open files",
       std::strerror(errno));
}

// A copy that none of the child's fixed descriptors can overwrite.
Descriptor above_fixed(const Descriptor& original) {
  Descriptor copy(::fcntl(original.get(), F_DUPFD_CLOEXEC, pulse_descriptor + 1));
  check_start(static_cast<bool>(copy));
  return copy;
}

// OpenMP's binding would pin every thread of an OpenCL CPU driver to one core.
std::vector<char*> environment_for(bool opencl) {
  std::vector<char*> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!opencl || !(text.starts_with("OMP_") || text.starts_with("GOMP_")))
      variables.push_back(*entry);
  }
  variables.push_back(nullptr);
  return variables;
}

// A new program and no bare fork, after which PoCL and libgomp hang.
pid_t spawn(const Descriptor& channel, const Descriptor& pulse, bool for_opencl) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, channel.get(), channel_descriptor);
  ::posix_spawn_file_actions_adddup2(&actions, pulse.get(), pulse_descriptor);
  // What kernels print must not mix with a report on standard output.
  ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::string name = "cldyno";
  std::string command = worker_command;
  const std::array<char*, 3> arguments{name.data(), command.data(), nullptr};
  pid_t pid = 0;
  use_all_cores();
  // By this name the program is found even if a new build has replaced its file.
  const int error = ::posix_spawn(&pid, "/proc/self/exe", &actions, &attributes, arguments.data(),
                                  environment_for(for_opencl).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  errno = error;
  check_start(error == 0);
  return pid;
}

bool is_launching(const std::string& phase) {
  return phase == "warm-up" || phase == "verification" || phase.starts_with("kernel");
}

std::string describe_death(int status, const std::string& phase) {
  const std::string when = phase.empty() ? "" : " in the " + phase + " phase";
  if (!WIFSIGNALED(status)) {
    return fmt::format("the driver ended the worker with status {}{}; see its messages above",
                       WEXITSTATUS(status), when);
  }
  if (WTERMSIG(status) == SIGABRT) {
    return fmt::format(
        "the worker aborted{}; see the driver's messages above, and look for too much local memory "
        "or a write out of bounds",
        when);
  }
  if (WTERMSIG(status) == SIGKILL) {
    return fmt::format("the worker was killed{}, probably for want of memory; use smaller sizes",
                       when);
  }
  return fmt::format("{} crashed{} ({}); {}", is_launching(phase) ? "the kernel" : "the worker",
                     when, ::strsignal(WTERMSIG(status)),
                     phase == "build"
                         ? "the driver's compiler is at fault, so try another device"
                         : "look for an index out of bounds, or debug with --in-process");
}

std::string describe_timeout(const std::string& phase, double seconds) {
  if (phase != "build" && !is_launching(phase))
    return "the driver hangs on starting; check its installation";
  return fmt::format(
      "{} took longer than {}; {}", phase == "build" ? "the build" : "a launch",
      format_seconds(seconds),
      phase == "build" ? "raise --timeout" : "look for an endless loop, or raise --timeout");
}

}  // namespace

WorkerProcess::WorkerProcess(bool for_opencl) {
  std::array<int, 2> ends{};
  check_start(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
  channel_ = Descriptor(ends[0]);
  const Descriptor child_end = above_fixed(Descriptor(ends[1]));
  const Descriptor memory = above_fixed(Descriptor(::memfd_create("cldyno-pulse", MFD_CLOEXEC)));
  check_start(::ftruncate(memory.get(), sizeof(Pulse)) == 0);
  void* shared = ::mmap(nullptr, sizeof(Pulse), PROT_READ, MAP_SHARED, memory.get(), 0);
  check_start(shared != MAP_FAILED);
  pulse_ = {static_cast<Pulse*>(shared), [](Pulse* pulse) { ::munmap(pulse, sizeof(Pulse)); }};
  pid_ = spawn(child_end, memory, for_opencl);
  stop_on_interrupt(pid_);
}

WorkerProcess::~WorkerProcess() {
  if (pid_ != 0) stop();
}

int WorkerProcess::stop() {
  int status = 0;
  ::kill(-pid_, SIGKILL);  // a worker that is already dying keeps its own status
  while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  forget_child(std::exchange(pid_, 0));
  return status;
}

Reply WorkerProcess::ask(const Query& query, const ProgressListener& listener) {
  Reply failure;
  if (send_message(channel_.get(), query)) {
    pollfd channel{channel_.get(), POLLIN, 0};
    while (::poll(&channel, 1, watch_interval_ms) <= 0) {
      const double now = now_seconds();  // before the deadline, in case this process is paused here
      const double deadline = pulse_->deadline_seconds;
      if (deadline != 0 && now > deadline) {
        stop();
        failure.outcome.status = Status::timed_out;
        failure.outcome.message =
            describe_timeout(pulse_->phase_name(), query.job.plan.timeout_seconds);
        return failure;
      }
      listener({pulse_->phase_name(), pulse_->done, pulse_->total});
    }
    if (auto reply = receive_reply(channel_.get())) return *reply;
  }
  const int status = stop();
  failure.outcome.status = Status::crashed;
  failure.outcome.message = describe_death(status, pulse_->phase_name());
  return failure;
}

}  // namespace cldyno
