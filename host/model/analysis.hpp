// What limits a row, and what to do about it. All figures are for one step.
#pragma once

#include "model/compilation.hpp"
#include "model/trace.hpp"

namespace cldyno {

// Where a figure comes from: the device; an instrumented run on the host, or a model; the workload.
enum class Basis { measured, simulated, declared };

inline std::vector<std::string> basis_names() { return {"measured", "simulated", "declared"}; }
inline std::string name_of(Basis basis) {
  return basis_names().at(static_cast<std::size_t>(basis));
}

// The traffic between a level of memory and the one nearer the cores.
struct Level {
  std::string name;
  double bytes = 0;
  Basis basis = Basis::declared;
  std::optional<Flow> flow{};
  double bytes_per_second = 0;
  std::optional<double> arithmetic_intensity{};
  // Its ceiling, and the share of the step that the traffic takes at that rate. Above 1, the dot is
  // above its roof.
  std::optional<double> ceiling{}, share{};
};

struct Roofline {
  std::vector<Level> levels;
  double flops = 0, flops_per_second = 0;
  Basis flops_basis = Basis::declared;
  std::string precision = "float";
  std::optional<double> compute_ceiling, compute_fraction;
  std::string bound;               // "compute", or the level with the largest share
  std::optional<double> headroom;  // 1 over that share
  std::vector<std::string> above_roof;
};

struct Finding {
  std::string rule;
  std::string summary, evidence, next_step;
  double gain = 1;         // the most that it can bring
  bool whole_run = false;  // the gain is of all steps with this cost, not of the kernel
  std::string file{};
  std::int64_t line = 0;
  std::string text{};  // all of the above
};

struct Analysis {
  std::optional<Trace> trace;
  SimulatedMachine machine;
  bool own_caches = true;  // false with --simulate-caches
  std::string order;       // of work-groups, as the simulation assumes it
  std::optional<CodeSummary> code;
  std::optional<double> occupancy;  // of a GPU's room for work-items
  // Of the inputs and outputs, once, and of all the steps asked for.
  std::optional<double> transfer_seconds;
  Basis transfer_basis = Basis::simulated;
  double transfer_bytes = 0, kernel_seconds = 0;
  std::vector<Finding> findings;
};

}  // namespace cldyno
