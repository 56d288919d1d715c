#include "worker/client/runners.hpp"

#include <map>

#include "backend/openmp/openmp.hpp"
#include "support/process.hpp"
#include "worker/client/worker_process.hpp"
#include "worker/server/service.hpp"

namespace cldyno {
namespace {

Inventory with_host(Inventory inventory) {
  Device host = describe_host();
  host.index = std::ssize(inventory.devices);
  for (Device& device : inventory.devices) {
    if (device.type != DeviceType::cpu) continue;
    device.caches = host.caches;
    device.hardware_threads = host.hardware_threads;
  }
  if (inventory.devices.empty()) {
    inventory.notices.emplace_back(
        "no OpenCL platform has a device, so only OpenMP can run; install your GPU's OpenCL "
        "driver, or the package " +
        package_name("pocl-opencl-icd") + " for the CPU");
  }
  inventory.devices.push_back(host);
  return inventory;
}

bool needs_new_worker(const Job& job) {
  return std::holds_alternative<TraceJob>(job.task) || !job.worker.driver_cache.empty();
}

class WorkerRunner final : public Runner {
 public:
  Inventory devices() override {
    spare_ = std::make_unique<WorkerProcess>(Job{BuildJob{{.opencl = true}}});
    Reply reply = spare_->ask({true, {}}, [](const Progress&) {});
    if (!succeeded(reply.outcome.status) || reply.error_code != Exit::success) {
      spare_.reset();
      reply.inventory.notices.push_back(fmt::format(
          "an OpenCL driver failed while listing its devices ({}{}); point OCL_ICD_VENDORS at a "
          "folder with the .icd files of the others",
          reply.outcome.message, reply.error));
    }
    return with_host(reply.inventory);
  }

  Device host() override { return describe_host(); }

  Outcome run(const Job& job, const ProgressListener& listener) override {
    const double start = now_seconds();
    const Placement& placement = job.placement();
    std::unique_ptr<WorkerProcess> single;
    auto& worker = needs_new_worker(job) ? single : workers_[placement];
    const bool is_new = !worker;
    // The worker that listed the devices has already paid for loading the drivers.
    if (!worker && placement.opencl && !needs_new_worker(job)) worker = std::move(spare_);
    if (!worker) worker = std::make_unique<WorkerProcess>(job);
    Reply reply = worker->ask({false, job}, listener);
    if (reply.error_code != Exit::success) throw Error(reply.error_code, reply.error);

    Outcome& outcome = reply.outcome;
    // A kernel that went wrong may have damaged anything in its process.
    const bool replace = !succeeded(outcome.status) && outcome.status != Status::build_failed;
    if (replace || single) worker.reset();
    const char* outside_job = is_new ? "start-up" : "messages";
    outcome.phases.push_back(
        {replace ? "failure" : outside_job, now_seconds() - start - outcome.seconds});
    return outcome;
  }

  void begin(const Job& job) override {
    auto& worker = workers_[job.placement()];
    if (!worker) worker = std::make_unique<WorkerProcess>(job);
    worker->tell({false, job});
  }

  void release() override {
    auto simulator = workers_.extract(in_simulator);
    workers_ = std::exchange(successors_, {});
    workers_.insert(std::move(simulator));
    spare_.reset();
  }

  void stand_by(const Placement& placement) override {
    const Job open{BuildJob{placement}};
    auto& worker = successors_[placement] = std::make_unique<WorkerProcess>(open);
    worker->tell({false, open});
  }

 private:
  std::map<Placement, std::unique_ptr<WorkerProcess>> workers_, successors_;
  std::unique_ptr<WorkerProcess> spare_;
};

class InProcessRunner final : public Runner {
 public:
  Inventory devices() override { return with_host(Service(heartbeat_).devices()); }
  Device host() override { return describe_host(); }
  Outcome run(const Job& job, const ProgressListener& listener) override {
    if (needs_new_worker(job) || job.placement().simulated)
      return WorkerRunner().run(job, listener);
    return services_.try_emplace(job.placement(), heartbeat_).first->second.run(job);
  }
  void release() override { services_.clear(); }

 private:
  Heartbeat heartbeat_{};
  std::map<Placement, Service> services_;
};

}  // namespace

std::unique_ptr<Runner> make_worker_runner() { return std::make_unique<WorkerRunner>(); }

std::unique_ptr<Runner> make_in_process_runner() { return std::make_unique<InProcessRunner>(); }

}  // namespace cldyno
