// What limits a configuration's speed, and what to do about it. All figures are per step.
#pragma once

#include "model/compilation.hpp"
#include "model/sensors.hpp"
#include "model/trace.hpp"

namespace cldyno {

// A figure is measured on the device, simulated by an instrumented run on the host or by a model,
// or declared by the workload.
enum class Basis { measured, simulated, declared };

inline std::vector<std::string> basis_names() { return {"measured", "simulated", "declared"}; }
inline std::string name_of(Basis basis) {
  return basis_names().at(static_cast<std::size_t>(basis));
}

// A Level holds the traffic between one level of memory and the next one nearer the cores.
struct Level {
  std::string name;
  double bytes = 0;
  Basis basis = Basis::declared;
  std::optional<Flow> flow{};
  double bytes_per_second = 0;
  std::optional<double> arithmetic_intensity{};
  // `ceiling` is the level's peak bandwidth, and `fraction` is the part of it that was achieved.
  // Above 1, the kernel lies above this level's roof in the roofline plot.
  std::optional<double> ceiling{}, fraction{};
  bool timed = true;                        // false for a simulated device, which has no rates
  std::optional<double> simulated_bytes{};  // the model's figure, where `bytes` is measured
};

struct Roofline {
  std::vector<Level> levels;
  double flops = 0, flops_per_second = 0;
  Basis flops_basis = Basis::declared;
  std::string precision = "float";
  std::optional<double> compute_ceiling, compute_fraction;
  std::string bound;               // "compute", or the level nearest its peak bandwidth
  std::optional<double> headroom;  // 1 / the fraction of that peak that was achieved
  std::vector<std::string> above_roof;
};

struct Finding {
  std::string rule;
  std::string summary, evidence, next_step;
  double gain = 1;  // `gain_high`, or 1 without an estimate; for the whole run, its upper bound
  bool whole_run = false;  // the speedup is of the whole run, not of the kernel alone
  std::string file{};
  std::int64_t line = 0;
  std::string text{};  // the whole finding as text
  // This is the range of the speedup that a fix is expected to bring, if an estimate can be
  // defended.
  std::optional<double> gain_low{}, gain_high{};
};

struct Analysis {
  std::optional<Trace> trace;
  SimulatedMachine machine;
  bool uses_device_caches = true;  // false with --simulate-caches
  std::string order;               // of work-groups, as the simulation assumes it
  std::optional<Counters> counters;
  std::optional<CodeSummary> code;
  std::string assembly;             // of the kernel function that `code` summarises
  std::optional<double> occupancy;  // on a GPU: resident work-items / the most it can hold
  // This is "registers", "local memory", "work-group size" or "launch size", or empty at full
  // occupancy.
  std::string occupancy_limit;
  // This is the time to transfer the inputs and outputs once. `kernel_seconds`, which it is
  // compared with, covers all the steps that were asked for.
  std::optional<double> transfer_seconds;
  Basis transfer_basis = Basis::simulated;
  double transfer_bytes = 0, kernel_seconds = 0;
  std::vector<Finding> findings;
};

}  // namespace cldyno
