#include "worker/client/worker_process.hpp"

#include <fcntl.h>
#include <poll.h>

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "backend/opencl/vendors.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// A longer gap between two calls means that this process did not run.
constexpr double longest_gap_seconds = 0.5;

bool is_stopped(pid_t child) {
  siginfo_t state{};
  ::waitid(P_PID, static_cast<id_t>(child), &state, WSTOPPED | WNOHANG | WNOWAIT);
  return state.si_pid == child;
}

// The worker prints to this process's standard error.
bool output_is_blocked() {
  pollfd output{STDERR_FILENO, POLLOUT, 0};
  return ::poll(&output, 1, 0) == 0;
}

// A Watchdog decides when a worker has missed its deadline. Time does not count while the worker or
// this process is stopped, or while the worker cannot print because nobody reads its output, as
// under a pager.
class Watchdog {
 public:
  explicit Watchdog(pid_t worker) : worker_(worker) {}

  // Call this several times per second, with the worker's current deadline, or 0 if it has none.
  bool expired(double deadline_seconds) {
    const double now = now_seconds();
    const double gap = now - std::exchange(last_seconds_, now);
    if (std::exchange(deadline_seconds_, deadline_seconds) != deadline_seconds)
      excused_seconds_ = 0;
    if (gap > longest_gap_seconds || is_stopped(worker_) || output_is_blocked()) {
      excused_seconds_ += gap;
      return false;
    }
    return deadline_seconds != 0 && now > deadline_seconds + excused_seconds_;
  }

 private:
  pid_t worker_;
  double deadline_seconds_ = 0, excused_seconds_ = 0, last_seconds_ = now_seconds();
};

std::vector<std::string> environment_for(const Job& job) {
  const auto chosen = driver_cache_variables(job.worker.driver_cache);
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    // OpenMP's binding would pin every thread of an OpenCL CPU driver to one core.
    if (job.placement().opencl && (text.starts_with("OMP_") || text.starts_with("GOMP_"))) continue;
    if (!chosen.contains(text.substr(0, text.find('=')))) variables.push_back(text);
  }
  for (const auto& [name, value] : chosen) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

// On failure, this sets errno and returns 0. The worker is a newly executed program, because PoCL
// and libgomp hang after a plain fork.
pid_t spawn_worker(const Job& job, const Descriptor& channel, const Descriptor& heartbeat) {
  use_all_cores();
  // /proc/self/exe finds the program even if a new build has replaced its file. The worker's output
  // goes to standard error, so that what kernels print does not mix with a report.
  return spawn_program("/proc/self/exe", {"cldyno", worker_command}, environment_for(job),
                       {{channel.get(), channel_descriptor},
                        {heartbeat.get(), heartbeat_descriptor},
                        {STDERR_FILENO, STDOUT_FILENO}});
}

constexpr int watch_interval_ms = 100;

void check_start(bool succeeded) {
  if (succeeded) return;
  fail(Exit::environment, "cannot start a worker: {}; raise the limits on processes and open files",
       std::strerror(errno));
}

// Duplicates a descriptor to a number above the child's fixed ones, so that they cannot overwrite
// it.
Descriptor above_fixed(const Descriptor& original) {
  Descriptor copy(::fcntl(original.get(), F_DUPFD_CLOEXEC, heartbeat_descriptor + 1));
  check_start(static_cast<bool>(copy));
  return copy;
}

}  // namespace

WorkerProcess::WorkerProcess(const Job& job) {
  std::array<int, 2> ends{};
  check_start(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
  channel_ = Descriptor(ends[0]);
  const Descriptor child_end = above_fixed(Descriptor(ends[1]));
  const Descriptor memory =
      above_fixed(Descriptor(::memfd_create("cldyno-heartbeat", MFD_CLOEXEC)));
  check_start(::ftruncate(memory.get(), sizeof(Heartbeat)) == 0);
  void* shared = ::mmap(nullptr, sizeof(Heartbeat), PROT_READ, MAP_SHARED, memory.get(), 0);
  check_start(shared != MAP_FAILED);
  heartbeat_ = {static_cast<Heartbeat*>(shared),
                [](Heartbeat* heartbeat) { ::munmap(heartbeat, sizeof(Heartbeat)); }};
  pid_ = spawn_worker(job, child_end, memory);
  check_start(pid_ != 0);
}

WorkerProcess::~WorkerProcess() {
  if (pid_ != 0) stop();
}

int WorkerProcess::stop() { return end_program(std::exchange(pid_, 0)); }

void WorkerProcess::tell(const Query& query) {
  if (unanswered_) await(query, [](const Progress&) {});
  unanswered_ = send_message(channel_.get(), query);
}

Reply WorkerProcess::ask(const Query& query, const ProgressListener& listener) {
  if (unanswered_) {
    Reply earlier = await(query, listener);
    if (pid_ == 0) return earlier;
  }
  tell(query);
  return await(query, listener);
}

Reply WorkerProcess::await(const Query& query, const ProgressListener& listener) {
  Reply failure;
  if (std::exchange(unanswered_, false)) {
    pollfd channel{channel_.get(), POLLIN, 0};
    Watchdog watchdog(pid_);
    while (::poll(&channel, 1, watch_interval_ms) <= 0) {
      if (watchdog.expired(heartbeat_->deadline_seconds)) {
        stop();
        failure.outcome.failed_phase = heartbeat_->known_phase();
        failure.outcome.status = Status::timed_out;
        failure.outcome.message = describe_timeout(*heartbeat_, query.job);
        return failure;
      }
      listener({name_of(heartbeat_->known_phase()), heartbeat_->done, heartbeat_->total});
    }
    if (auto reply = receive_reply(channel_.get())) return *reply;
  }
  const int status = stop();
  failure.outcome.failed_phase = heartbeat_->known_phase();
  failure.outcome.status = Status::crashed;
  failure.outcome.message = describe_death(status, heartbeat_->known_phase(), query.job);
  return failure;
}

}  // namespace cldyno
