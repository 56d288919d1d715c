#include "features/analyze/evidence.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {

double bank_pass_bytes(const SimulatedMachine& machine) {
  return 4.0 * static_cast<double>(machine.hardware.banks);
}

// At peak FLOP/s, each lane issues one FMA at a time.
double seconds_to_issue(const Trace& trace, const SimulatedMachine& machine, const Peaks& peaks) {
  return 2 * trace.warp_instructions * static_cast<double>(machine.warp) /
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
