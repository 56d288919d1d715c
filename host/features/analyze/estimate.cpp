#include "features/analyze/estimate.hpp"

#include <algorithm>

namespace cldyno {
namespace {

// In tools/benchmark advice, nearly all fixed kernels take one to three times what they demand.
constexpr double widest_range = 2.999;

// Returns the least that a level can move. A CPU reads each cache line before it overwrites it.
double least_bytes(const Evidence& evidence) {
  double stored = 0;
  for (const LineAccess& access : evidence.trace.accesses) {
    if (access.site.kind == AccessKind::store && access.site.space == MemorySpace::global)
      stored += access.bytes();
  }
  return evidence.compulsory_bytes +
         (evidence.is_gpu ? 0 : std::min(stored, evidence.compulsory_bytes / 2));
}

}  // namespace

Demand::Demand(const Evidence& evidence) : evidence_(evidence) {
  for (const Level& level : evidence.roofline.levels)
    levels[level.name] = evidence.seconds_at(level.name, level.bytes);
  // The counts include loop control and address arithmetic, much of which a GPU's compiler unrolls
  // away.
  issue = evidence.issue_seconds() / (evidence.is_gpu ? 2 : 1);
  if (evidence.trace.busy_units > 0)
    starvation = std::max(
        1.0, static_cast<double>(evidence.analysis.machine.units) / evidence.trace.busy_units);
  starvation = std::max(starvation, enough_occupancy / evidence.analysis.occupancy.value_or(1));
}

double Demand::cut_traffic(const std::string& level, double ratio) {
  double& seconds = levels[level];
  const double before = seconds;
  seconds = std::min(before,
                     std::max(before / ratio, evidence_.seconds_at(level, least_bytes(evidence_))));
  return before - seconds;
}

void Demand::vectorise() {
  if (!evidence_.is_gpu && !evidence_.is_bound_to_scalars())
    issue = std::min(issue, evidence_.scalar_issue_seconds() /
                                static_cast<double>(evidence_.device.vector_width));
}

double Demand::least_seconds() const {
  double near = 0;
  double far = 0;
  for (const auto& [name, seconds] : levels) {
    double& longest = name == "L1" || name == "local" ? near : far;
    longest = std::max(longest, seconds);
  }
  const double compute = std::max(
      issue, evidence_.roofline.compute_fraction.value_or(0) * evidence_.measured.step_seconds);
  // A GPU overlaps the three with its many warps, and a CPU's core only in part.
  const double busiest =
      evidence_.is_gpu ? std::max({compute, near, far}) : std::hypot(compute, near, far);
  return std::max(
      {busiest * starvation, evidence_.lower_bound_seconds, evidence_.launch_seconds()});
}

Finding estimated(Finding finding, const Evidence& evidence, const Cost& cost,
                  const Demand& after) {
  const auto gain_from = [&](double saved) {
    return std::max(
        1.0, evidence.seconds / std::max({evidence.seconds - saved, after.least_seconds(), 1e-9}));
  };
  // A large fix tends to remove instructions and traffic besides those that its rule knows of.
  const double modelled = gain_from(cost.seconds * cost.slack);
  const double hoped =
      std::min(modelled + 0.2 * (modelled - 3), evidence.seconds / evidence.lower_bound_seconds);
  const double high = std::min(cost.most_gain, std::max(modelled, hoped));
  finding.gain = high;
  finding.gain_high = high;
  finding.gain_low = std::max(high / widest_range,
                              std::min(1 + (high - 1) / widest_range, gain_from(cost.seconds)));
  return finding;
}

Finding with_wider_instructions(const Finding& finding, const Evidence& evidence, double gain) {
  Demand after(evidence);
  after.vectorise();
  if (evidence.is_gpu) after.issue /= gain;
  // Instructions that depend on each other wait about four cycles. With hardly any accesses, all of
  // the time is theirs.
  const Trace& trace = evidence.trace;
  const bool only_computes = trace.operations.flops > 16 * (trace.loads + trace.stores);
  const double seconds = only_computes ? std::max(evidence.issue_seconds(), evidence.seconds / 4)
                                       : evidence.issue_seconds();
  return estimated(finding, evidence, {seconds * (1 - 1 / gain), 4, gain}, after);
}

}  // namespace cldyno
