#include "worker/server/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "worker/protocol.hpp"
#include "worker/server/service.hpp"

namespace cldyno {
namespace {

void prepare_process() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The parent may have died before that, and left a job in the channel.
  if (pollfd channel{channel_descriptor, 0, 0}; ::poll(&channel, 1, 0) > 0) ::_exit(0);
  ::prctl(PR_SET_NAME, "cldyno-worker");
  // A linker that the driver runs must not keep the channel open after this process has died.
  ::fcntl(channel_descriptor, F_SETFD, FD_CLOEXEC);
  // This process is in the background, and kernels may print to the terminal.
  std::signal(SIGTTOU, SIG_IGN);
  // A kernel's crash is an ordinary result, and its core dump would hold gigabytes of buffers.
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  // PoCL keeps a whole work-group's private arrays on a thread's stack. Untouched stack is free,
  // except under a limit on address space.
  rlimit space{};
  ::getrlimit(RLIMIT_AS, &space);
  if (space.rlim_cur != RLIM_INFINITY) return;
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, std::size_t{256} << 20);
  ::pthread_setattr_default_np(&attributes);
  ::pthread_attr_destroy(&attributes);
}

Reply answer(Service& service, const Query& query) {
  Reply reply;
  try {
    if (query.wants_devices) {
      reply.inventory = service.devices();
    } else {
      reply.outcome = service.run(query.job);
    }
  } catch (const Error& error) {
    reply.error_code = error.code();
    reply.error = error.what();
  } catch (const std::exception& error) {
    reply.error_code = Exit::environment;
    reply.error = fmt::format(
        "cldyno's worker failed ({}), which is no fault of the kernel's; if nothing on this "
        "machine "
        "explains that, report it as a bug in cldyno",
        error.what());
  }
  std::fflush(stdout);
  return reply;
}

}  // namespace

void serve_parent() {
  void* shared = ::mmap(nullptr, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED,
                        heartbeat_descriptor, 0);
  if (shared == MAP_FAILED) return;
  prepare_process();
  Service service(*static_cast<Heartbeat*>(shared));
  while (const auto query = receive_query(channel_descriptor)) {
    if (!send_message(channel_descriptor, answer(service, *query))) break;
  }
  ::_exit(0);  // drivers' exit handlers can hang
}

}  // namespace cldyno
