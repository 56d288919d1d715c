// What limits a configuration's speed, and what to do about it. All figures are per step.
#pragma once

#include "model/compilation.hpp"
#include "model/sensors.hpp"
#include "model/trace.hpp"

namespace cldyno {

// A figure is measured on the device, simulated by an instrumented run on the host or by a model,
// or declared by the workload.
enum class Basis { measured, simulated, declared };

constexpr auto enum_names(Basis /*any*/) { return std::array{"measured", "simulated", "declared"}; }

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
  [[nodiscard]] bool is_compute_bound() const { return bound == "compute"; }
  [[nodiscard]] std::string precision() const { return in_double ? "double" : "float"; }

  std::vector<Level> levels;
  double flops = 0, flops_per_second = 0;
  Basis flops_basis = Basis::declared;
  bool in_double = false;  // most of the FLOPs are in double precision
  std::optional<double> compute_ceiling, compute_fraction;
  std::string bound;               // "compute", or the level nearest its peak bandwidth
  std::optional<double> headroom;  // 1 / the fraction of that peak that was achieved
  std::vector<std::string> above_roof;
};

// clang-format off
enum class Advice {
  at_limit, stride, random_access, bank_conflicts, divergence, partial_warps,
  constant_access, private_arrays, vectorise, narrow_access, split_access, threads,
  work_groups, blocking, reuse, write_allocate, atomics, index_arithmetic,
  spills, barriers, cache_step, launch, bound, latency,
  issue, images, integer_work, scalar_work, unknown, build,
  transfers,
};
constexpr auto enum_names(Advice) {
  return std::array{
    "at-limit", "stride", "random-access", "bank-conflicts", "divergence", "partial-warps",
    "constant-access", "private-arrays", "vectorise", "narrow-access", "split-access", "threads",
    "work-groups", "blocking", "reuse", "write-allocate", "atomics", "index-arithmetic",
    "spills", "barriers", "cache-step", "launch", "bound", "latency",
    "issue", "images", "integer-work", "scalar-work", "unknown", "build",
    "transfers",
  };
}
// clang-format on

struct Finding {
  Advice rule = Advice::unknown;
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

// It is `none` at full occupancy.
enum class OccupancyLimit { none, registers, local_memory, work_group_size, launch_size };
constexpr auto enum_names(OccupancyLimit) {
  return std::array{"", "registers", "local memory", "work-group size", "launch size"};
}

struct Analysis {
  std::optional<Trace> trace;
  SimulatedMachine machine;
  bool uses_device_caches = true;  // false with --simulate-caches
  std::string order;               // of work-groups, as the simulation assumes it
  std::optional<Counters> counters;
  std::optional<CodeSummary> code;
  std::string assembly;             // of the kernel function that `code` summarises
  std::optional<double> occupancy;  // on a GPU: resident work-items / the most it can hold
  OccupancyLimit occupancy_limit = OccupancyLimit::none;
  // This is the time to transfer the inputs and outputs once. `kernel_seconds`, which it is
  // compared with, covers all the steps that were asked for.
  std::optional<double> transfer_seconds;
  Basis transfer_basis = Basis::simulated;
  double transfer_bytes = 0, kernel_seconds = 0;
  std::vector<Finding> findings;
};

}  // namespace cldyno
