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

#include "support/child_process.hpp"
#include "worker/client/failures.hpp"
#include "worker/client/spawn.hpp"
#include "worker/client/watchdog.hpp"

namespace cldyno {
namespace {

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

void WorkerProcess::tell(const Query& query) { unanswered_ = send_message(channel_.get(), query); }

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
