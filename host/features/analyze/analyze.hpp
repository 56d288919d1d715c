// `analyze`: a comparison whose configurations are also simulated, and placed on the device's
// roofline.
#pragma once

#include "engine/comparison.hpp"
#include "features/analyze/simulated_machine.hpp"
#include "model/runner.hpp"

namespace cldyno {

struct AnalyzeOptions {
  ComparisonOptions comparison;
  CacheSizes caches;               // in place of the device's own
  double simulation_seconds = 20;  // per configuration, after which the rest is extrapolated
};

Report run_analysis(Session& session, const Experiment& experiment, const AnalyzeOptions& options);

// Simulates the configurations on a card, and runs nothing. The session's runner is an
// AbsentDevice.
Report run_simulated_analysis(Session& session, Experiment experiment,
                              const AnalyzeOptions& options, const Peaks& card);

// An AbsentDevice is the runner for a GPU that this machine does not have.
// It builds with clang, and has `workers` run the simulations. It cannot launch anything.
class AbsentDevice final : public Runner {
 public:
  AbsentDevice(Device device, Runner& workers) : device_(std::move(device)), workers_(workers) {}

  Inventory devices() override { return {{device_}, {}}; }
  Device host() override { return workers_.host(); }
  Outcome run(const Job& job, const ProgressListener& listener) override;
  void release() override { workers_.release(); }

 private:
  Device device_;
  Runner& workers_;
};

}  // namespace cldyno
