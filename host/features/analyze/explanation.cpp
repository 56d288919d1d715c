// From a result's simulation to its roofline and its findings.
#include "features/analyze/analyze.hpp"

#include "engine/results/rooflines.hpp"
#include "features/analyze/evidence.hpp"
#include "planner/launch/footprint.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

Roofline simulated_roofline(const Trace& trace, const SimulatedMachine& machine) {
  Roofline roofline;
  if (machine.warp != 0 && trace.local_bytes > 0)
    roofline.levels.push_back(
        {"local",
         trace.local_bytes + trace.total(&LineAccess::bank_conflicts) * bank_pass_bytes(machine),
         Basis::simulated});
  for (std::size_t i = 0; i < trace.flows.size(); ++i) {
    const Flow& flow = trace.flows[i];
    roofline.levels.push_back({i < machine.caches.size() ? machine.caches[i].name : "DRAM",
                               flow.read + flow.written, Basis::simulated, flow});
  }
  roofline.flops = trace.operations.flops;
  roofline.flops_basis = Basis::simulated;
  if (2 * trace.operations.double_flops > trace.operations.flops) roofline.in_double = true;
  return roofline;
}

// Measured traffic takes the place of the model's, or of the declared bytes.
void add_counted_traffic(const Counters& counters, Roofline& roofline) {
  const auto set = [&](const std::string& name, double bytes, std::optional<Flow> flow) {
    std::erase_if(roofline.levels,
                  [](const Level& level) { return level.basis == Basis::declared; });
    Level* level = find_named(roofline.levels, name);
    if (level == nullptr) level = &roofline.levels.emplace_back(Level{name});
    if (level->basis == Basis::simulated) level->simulated_bytes = level->bytes;
    level->bytes = bytes;
    level->basis = Basis::measured;
    level->flow = flow;
  };
  if (counters.l2_bytes) set("L2", *counters.l2_bytes, std::nullopt);
  if (counters.dram_read_bytes && counters.dram_written_bytes)
    set("DRAM", *counters.dram_read_bytes + *counters.dram_written_bytes,
        Flow{*counters.dram_read_bytes, *counters.dram_written_bytes});
}

void warn_above_roof(const std::string& name, const Analysis& analysis, const Roofline& roofline,
                     Notices& notices) {
  if (roofline.above_roof.empty()) return;
  notices.push_back(
      fmt::format("{} is above the roof of {}, at {:.0f}% of it; {}", name,
                  join(roofline.above_roof), 100 / roofline.headroom.value_or(1),
                  analysis.uses_device_caches
                      ? "the ceilings may be from a slower moment, so run `cldyno peaks` again; "
                        "or the device moves less than the model says"
                      : "with the simulated caches it could not run as fast as it did here"));
}

void warn_of_contention(const std::string& name, const Analysis& analysis, const Timing& timing,
                        Notices& notices) {
  if (!analysis.trace || analysis.machine.warp != 0) return;
  const double busy = analysis.trace->busy_units;
  // In a short sample, waking the threads takes much of the time.
  if (timing.kernel < 0.01 || timing.cores >= 0.7 * busy) return;
  notices.push_back(
      fmt::format("{} has work for {:.1f} cores and got {:.1f}, which is no fault of the kernel's; "
                  "measure again when no other program runs",
                  name, busy, timing.cores));
}

}  // namespace

void explain_without_times(const Execution& execution, const Peaks& peaks, Result& result) {
  if (!result.analysis || !result.analysis->trace) return;
  Analysis& analysis = *result.analysis;
  const Trace& trace = *analysis.trace;
  const Roofline counts = simulated_roofline(trace, analysis.machine);
  // The rules weigh their findings against a time, so they get that of the busiest unit.
  Roofline trial = counts;
  place_on_roofline(trial, 1, peaks);
  const double issue = seconds_to_issue(trace.warp_instructions, analysis.machine, peaks);
  const double busiest = std::max({1 / trial.headroom.value_or(HUGE_VAL), issue,
                                   seconds_of_atomics(trace, analysis.machine),
                                   seconds_of_lone_lines(trace, peaks), 1e-12});
  Result timed = result;
  Measurement& estimate = timed.measurement.emplace();
  estimate.step_seconds =
      busiest * std::max(1.0, enough_occupancy / analysis.occupancy.value_or(1));
  estimate.working_set_bytes =
      static_cast<std::int64_t>(footprint(result.device, execution.plan()).device_bytes);
  Roofline& placed = timed.roofline.emplace(counts);
  place_on_roofline(placed, estimate.step_seconds, peaks);
  if (issue == busiest) placed.bound = "compute";
  analysis.findings = advise(timed, peaks);

  Roofline& shown = result.roofline.emplace(counts);
  shown.bound = placed.bound;
  for (std::size_t i = 0; i < shown.levels.size(); ++i) {
    shown.levels[i].arithmetic_intensity = placed.levels[i].arithmetic_intensity;
    shown.levels[i].timed = false;
  }
}

void explain(const Execution& execution, const Peaks& peaks, Result& result, Notices& notices) {
  if (!result.analysis || !result.measurement || result.measurement->step_seconds <= 0) return;
  Analysis& analysis = *result.analysis;
  const Measurement& measured = *result.measurement;
  Roofline roofline = analysis.trace ? simulated_roofline(*analysis.trace, analysis.machine)
                                     : declared_roofline(execution, measured, peaks);
  if (analysis.counters) add_counted_traffic(*analysis.counters, roofline);
  place_on_roofline(roofline, measured.step_seconds, peaks);
  warn_above_roof(result.name(), analysis, roofline, notices);
  warn_of_contention(result.name(), analysis, measured.seconds, notices);
  result.roofline = roofline;
  analysis.findings = advise(result, peaks);
}

}  // namespace cldyno
