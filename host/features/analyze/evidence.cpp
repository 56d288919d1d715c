#include "features/analyze/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "support/format.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {

// A GPU's L2 does one atomic per cycle on a cache line, and a CPU's cores pass the line around.
// Work-items that each have an address of their own don't wait for each other.
double seconds_of_atomics(const Trace& trace, const SimulatedMachine& machine) {
  const double contended_seconds = machine.warp != 0 ? 0.6e-9 : 10e-9;
  double seconds = 0;
  for (const LineAccess& access : trace.accesses) {
    if (!is_global_atomic(access)) continue;
    const std::int64_t at_once = access.across_items.pattern == Pattern::unit ? machine.units : 1;
    seconds += access.count * contended_seconds / static_cast<double>(at_once);
  }
  return seconds;
}

// A GPU's L1 looks up one line of 128 bytes per cycle, however little of the line is wanted.
double seconds_of_lone_lines(const Trace& trace, const Peaks& peaks) {
  constexpr double line_bytes = 128;
  double bytes = 0;
  for (const LineAccess& access : trace.accesses) {
    if (access.site.space == MemorySpace::global && access.across_items.pattern == Pattern::strided)
      bytes += access.count *
               std::min(line_bytes, std::abs(static_cast<double>(access.across_items.bytes)));
  }
  return bytes / ceiling(peaks.bytes_per_second, "L1").value_or(HUGE_VAL);
}

double bank_pass_bytes(const SimulatedMachine& machine) {
  return 4.0 * static_cast<double>(machine.hardware.banks);
}

// At peak FLOP/s, each lane issues one FMA at a time.
double seconds_to_issue(double warp_instructions, const SimulatedMachine& machine,
                        const Peaks& peaks) {
  return 2 * warp_instructions * static_cast<double>(machine.warp) /
         ceiling(peaks.flops_per_second, "fma_float").value_or(HUGE_VAL);
}

Evidence::Evidence(const Result& analysed, const Measurement& timing, const Roofline& placed,
                   const Analysis& found, const Peaks& ceilings)
    : result(analysed),
      measured(timing),
      roofline(placed),
      analysis(found),
      peaks(ceilings),
      trace(found.trace.value_or(Trace())),
      device(analysed.device),
      is_gpu(found.machine.warp != 0),
      timed(!analysed.device.is_simulated_card()),
      seconds(timing.step_seconds),
      working_set_bytes(timing.working_set_bytes) {
  device.caches = analysis.machine.caches;
  // A GPU's L1 caches don't add up, because each compute unit may need all the data.
  if (is_gpu) device.caches.erase(device.caches.begin());
  if (!analysis.uses_device_caches) seconds /= std::min(1.0, roofline.headroom.value_or(1));
  compulsory_bytes = analysis.trace
                         ? trace.compulsory_bytes
                         : measured.rates.bytes_per_second.value_or(0) * measured.step_seconds;
  if (!trace.flows.empty() && trace.flows.back().read < compulsory_bytes / 10 &&
      2 * compulsory_bytes < static_cast<double>(working_set_bytes))
    working_set_bytes = std::llround(compulsory_bytes);
  lower_bound_name = level_that_holds(working_set_bytes, device, result.threads);
  if (lower_bound_name.empty() || result.cold_caches) lower_bound_name = "DRAM";
  lower_bound_seconds = seconds_at(lower_bound_name, compulsory_bytes);
  const double compute_seconds = roofline.compute_fraction.value_or(0) * measured.step_seconds;
  if (compute_seconds > lower_bound_seconds) lower_bound_name = "compute";
  lower_bound_seconds = std::max(lower_bound_seconds, compute_seconds);
}

double Evidence::seconds_at(const std::string& level, double bytes) const {
  return bytes / ceiling(peaks.bytes_per_second, level).value_or(HUGE_VAL);
}

double Evidence::gain_from(double saved_seconds) const {
  return seconds / std::max(seconds - saved_seconds, seconds / 100);
}

std::optional<double> Evidence::counted_issue_seconds() const {
  if (!analysis.counters || !analysis.counters->warp_instructions) return std::nullopt;
  return seconds_to_issue(*analysis.counters->warp_instructions, analysis.machine, peaks);
}

double Evidence::issue_seconds() const {
  if (is_gpu)
    return std::min(seconds, seconds_to_issue(trace.warp_instructions, analysis.machine, peaks));
  // Only floating-point code shows its width, so other code is scalar if it is slow enough for
  // that.
  const double scalar = scalar_issue_seconds();
  const bool is_scalar = is_bound_to_scalars() ||
                         trace.operations.index_divisions > 0.1 * trace.loads ||
                         (!vector_bits() && scalar < 1.5 * seconds);
  const std::int64_t lanes =
      is_scalar ? 1
                : std::max<std::int64_t>(1, vector_bits().value_or(32 * device.vector_width) / 32);
  return std::min(seconds, scalar / static_cast<double>(lanes));
}

double Evidence::scalar_issue_seconds() const {
  // A core has about three issue slots for every two floating-point pipes.
  constexpr double instructions_per_flop = 1.5;
  // Intel's runtime vectorises the scalar probe.
  const double flops = std::min(ceiling(peaks.flops_per_second, "scalar_float").value_or(HUGE_VAL),
                                ceiling(peaks.flops_per_second, "fma_float").value_or(HUGE_VAL) /
                                    static_cast<double>(device.vector_width));
  return trace.total(&LineWork::instructions) / (instructions_per_flop * flops);
}

double Evidence::launch_seconds() const {
  return ceiling(peaks.launch_seconds, "interval").value_or(0) *
         static_cast<double>(std::ranges::count(result.launches, When::each_step, &Launch::when));
}

bool Evidence::is_bound_to_scalars() const {
  double scattered = trace.operations.private_accesses;
  for (const LineAccess& access : trace.accesses) {
    if (access.across_items.pattern == Pattern::random ||
        access.along_loop.pattern == Pattern::random)
      scattered += access.count;
  }
  return scattered > 0.2 * (trace.loads + trace.stores + trace.operations.private_accesses);
}

std::string Evidence::usage_text(double busy_seconds) const {
  return timed ? fmt::format(" That is {:.0f}% of the level's peak bandwidth.",
                             100 * busy_seconds / seconds)
               : "";
}

std::string Evidence::traffic_text(double bytes) const {
  const auto items = measured.items_per_step();
  if (!items) return format_bytes(bytes) + " per step";
  return format_figure(bytes / *items) + " bytes per " + singular(result.unit);
}

std::optional<std::int64_t> Evidence::vector_bits() const {
  if (is_gpu || !analysis.code) return std::nullopt;
  std::int64_t all = 0;
  for (const auto& [bits, count] : analysis.code->arithmetic_bits) all += count;
  std::optional<std::int64_t> widest;
  // A vectorised loop has a scalar one beside it, for the remainder.
  for (const auto& [bits, count] : analysis.code->arithmetic_bits) {
    if (5 * count >= all) widest = bits;
  }
  return widest;
}

double Evidence::vector_gain() const {
  const std::int64_t full = 32 * device.vector_width;
  return static_cast<double>(full) / static_cast<double>(vector_bits().value_or(full));
}

}  // namespace cldyno
