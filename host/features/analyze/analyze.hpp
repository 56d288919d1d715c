// `analyze`: a comparison whose configurations are also simulated, and placed on the device's
// roofline.
#pragma once

#include "engine/comparison.hpp"

namespace cldyno {

// The size in bytes of one instance of "L1", "L2" or "L3". A size of 0 removes the level.
using CacheSizes = std::map<std::string, std::int64_t>;

// Sets the analysis's machine, order and occupancy. Its `code` must be set already, if it is known.
void choose_machine(const Execution& execution, const CacheSizes& sizes, Analysis& analysis);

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

// The result has its measurement and its analysis. Doubts about the figures become notices.
void explain(const Execution& execution, const Peaks& peaks, Result& result, Notices& notices);

// Does the same for a simulated device, whose `peaks` are from its data sheet.
void explain_without_times(const Execution& execution, const Peaks& peaks, Result& result);

// Findings about the kernel come first, and then overheads such as build time and transfers. Those
// with an estimate are in its order, after any that says that most of the time is unexplained. A
// result with a measurement, a roofline and an analysis gets at least one finding.
std::vector<Finding> advise(const Result& result, const Peaks& peaks);

}  // namespace cldyno
