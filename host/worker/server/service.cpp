#include "worker/server/service.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>
#include <csignal>
#include <cstdio>

#include "backend/opencl/opencl.hpp"
#include "backend/openmp/openmp.hpp"
#include "builtin/builtin.hpp"
#include "simulator/checking.hpp"
#include "simulator/tracer.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "worker/protocol.hpp"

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

// --timeout is for the user's kernels. A driver with many GPUs can take a minute to start.
constexpr double driver_start_seconds = 180;

}  // namespace

Inventory Service::devices() { return monitor_.within(driver_start_seconds, opencl_devices); }

void Service::open(const Placement& placement) {
  monitor_.phase(WorkerPhase::context, [&] {
    if (executor_ && placement.simulated) return executor_->allocate({});
    executor_ = monitor_.within(driver_start_seconds, [&]() -> std::unique_ptr<Executor> {
      if (placement.simulated) return make_checker(monitor_.timeout_seconds);
      return placement.opencl ? make_opencl_executor(placement)
                              : make_openmp_executor(placement.threads);
    });
  });
  resident_.reset();
  const auto resident = [this, placement]() -> Executor& {
    if (!resident_)
      resident_ = placement.simulated ? make_checker(monitor_.timeout_seconds)
                                      : make_opencl_executor({placement.device, true});
    return *resident_;
  };
  harness_ = std::make_unique<Harness>(*executor_, monitor_, run_reference, resident);
}

Outcome Service::run(const Job& job) {
  const double start = now_seconds();
  Outcome outcome;
  monitor_.timeout_seconds = job.timeout_seconds();
  try {
    if (const auto* trace = std::get_if<TraceJob>(&job.task)) {
      const double limit = 2 * trace->machine.seconds + 4 * job.timeout_seconds();
      outcome.result = monitor_.phase(WorkerPhase::simulation, [&] {
        return monitor_.within(
            limit, [&] { return TraceResult{trace_step(trace->plan, trace->machine)}; });
      });
    } else if (const auto* check = std::get_if<CheckJob>(&job.task)) {
      // A new harness holds no buffers.
      open(job.placement());
      outcome.result = monitor_.phase(WorkerPhase::check, [&] {
        return monitor_.within(2 * check->seconds + 4 * job.timeout_seconds(), [&] {
          return CheckResult{dynamic_cast<Checker&>(*executor_).check(*check)};
        });
      });
    } else {
      if (!harness_) open(job.placement());
      harness_->run(job, outcome);
    }
  } catch (const Error& error) {
    const auto status = status_of(error);
    if (!status) throw;
    outcome.status = *status;
    outcome.message = error.what();
    outcome.failed_phase = monitor_.failed_phase;
  } catch (const std::bad_alloc&) {
    outcome.failed_phase = monitor_.failed_phase;
    outcome.status = Status::unsupported;
    outcome.message = "the host ran out of memory; use smaller sizes or free some memory";
  }
  outcome.phases = monitor_.take();
  outcome.timeline = monitor_.take_spans();
  if (executor_) append(outcome.timeline, executor_->take_commands());
  outcome.seconds = now_seconds() - start;
  return outcome;
}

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
