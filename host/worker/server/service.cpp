#include "worker/server/service.hpp"

#include "backend/opencl/opencl.hpp"
#include "backend/openmp/openmp.hpp"
#include "builtin/builtin.hpp"
#include "simulator/tracer.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// --timeout is for the user's kernels. A driver with many GPUs can take a minute to start.
constexpr double driver_start_seconds = 180;

}  // namespace

Inventory Service::devices() { return monitor_.within(driver_start_seconds, opencl_devices); }

void Service::open(const Placement& placement) {
  monitor_.phase(WorkerPhase::context, [&] {
    executor_ = monitor_.within(driver_start_seconds, [&] {
      return placement.opencl ? make_opencl_executor(placement)
                              : make_openmp_executor(placement.threads);
    });
  });
  const auto resident = [this, device = placement.device]() -> Executor& {
    if (!resident_) resident_ = make_opencl_executor({device, true});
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

}  // namespace cldyno
