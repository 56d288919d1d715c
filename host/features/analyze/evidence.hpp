// The inputs of the advice rules. Rules look at measurements, and never at a kernel's name.
#pragma once

#include "model/report.hpp"

namespace cldyno {

// Below this occupancy, a GPU cannot keep enough work in flight to reach a ceiling.
constexpr double enough_occupancy = 0.25;

inline bool is_global_atomic(const LineAccess& access) {
  return access.site.kind == AccessKind::atomic && access.site.space == MemorySpace::global;
}

// No ceiling is measured for atomics, so this is a typical time.
double seconds_of_atomics(const Trace& trace, const SimulatedMachine& machine);
double seconds_of_lone_lines(const Trace& trace, const Peaks& peaks);
double bank_pass_bytes(const SimulatedMachine& machine);
double seconds_to_issue(double warp_instructions, const SimulatedMachine& machine,
                        const Peaks& peaks);

struct Evidence {
  Evidence(const Result& analysed, const Measurement& timing, const Roofline& placed,
           const Analysis& found, const Peaks& ceilings);

  // This is the time to move `bytes` at the level's peak bandwidth, or 0 if that is unknown.
  [[nodiscard]] double seconds_at(const std::string& level, double bytes) const;
  // This is the speedup from making a step `saved_seconds` shorter, up to 100x.
  [[nodiscard]] double gain_from(double saved_seconds) const;
  // These are the bytes that one pass of a GPU's local memory can move.
  [[nodiscard]] double pass_bytes() const { return bank_pass_bytes(analysis.machine); }
  // This is the time that the device needs to issue the kernel's instructions, and at most that of
  // a step.
  [[nodiscard]] double issue_seconds() const;
  // This is the time to issue the instructions that a GPU's counters saw.
  [[nodiscard]] std::optional<double> counted_issue_seconds() const;
  // This is what a CPU would need to issue them with no vectors.
  [[nodiscard]] double scalar_issue_seconds() const;
  // This is the time of a step's launches if their kernels were empty.
  [[nodiscard]] double launch_seconds() const;
  // Many accesses go to addresses that depend on data, as in a histogram, so vectors would not
  // help.
  [[nodiscard]] bool is_bound_to_scalars() const;
  // The text is a sentence on how much of a level's bandwidth is used, or empty without times.
  [[nodiscard]] std::string usage_text(double busy_seconds) const;
  // The text reads like "12.0 bytes per point", or is per step if the workload declares no items.
  [[nodiscard]] std::string traffic_text(double bytes) const;
  // This is the largest width that at least 20% of the floating-point instructions have. It is
  // unknown on a GPU, and without the compiled code.
  [[nodiscard]] std::optional<std::int64_t> vector_bits() const;
  // This is the speedup that the device's full vector width could give over vector_bits().
  [[nodiscard]] double vector_gain() const;

  const Result& result;
  const Measurement& measured;
  const Roofline& roofline;
  const Analysis& analysis;
  const Peaks& peaks;
  Trace trace;    // The trace is empty if the kernel was not simulated.
  Device device;  // Its caches are the simulated ones.
  bool is_gpu;
  // On a simulated device the times are estimates, which rank the findings and are never shown.
  bool timed;
  // The time per step is longer than measured if smaller simulated caches would slow the kernel.
  double seconds;
  double compulsory_bytes = 0;
  // The working set is smaller than the buffers if the kernel leaves much of them untouched.
  std::int64_t working_set_bytes;
  // No kernel with this FLOP count and compulsory traffic can take less time than the lower bound.
  // Its name is that of the ceiling that sets it: a memory level, or "compute".
  std::string lower_bound_name;
  double lower_bound_seconds = 0;
};

using Findings = std::vector<Finding>;

inline bool is_stride(const Finding& finding) {
  return finding.rule == Advice::stride || finding.rule == Advice::random_access;
}

Finding barrier_finding(const Evidence& evidence);

void advise_on_accesses(const Evidence& evidence, Findings& findings);
void advise_on_lanes(const Evidence& evidence, Findings& findings);
void advise_on_traffic(const Evidence& evidence, Findings& findings);
void advise_on_caches(const Evidence& evidence, Findings& findings);
void advise_on_warps(const Evidence& evidence, Findings& findings);
void advise_on_execution(const Evidence& evidence, Findings& findings);

}  // namespace cldyno
