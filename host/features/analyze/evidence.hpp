// What the rules of advice may look at: measurements, and never a name.
#pragma once

#include "model/report.hpp"

namespace cldyno {

struct Evidence {
  Evidence(const Result& row, const Measurement& timing, const Roofline& placed,
           const Analysis& found, const Peaks& ceilings);

  // 0 if there is no such ceiling.
  [[nodiscard]] double seconds_at(const std::string& level, double bytes) const;
  // The gain from saving that much of the step.
  [[nodiscard]] double gain_from(double saved_seconds) const;
  // "12.0 bytes a point", or else a step.
  [[nodiscard]] std::string bytes_each(double bytes) const;
  // The width that a fair part of the floating-point instructions have, where that is known.
  [[nodiscard]] std::optional<std::int64_t> vector_bits() const;
  // What full vectors could gain over those.
  [[nodiscard]] double vector_gain() const;

  const Result& result;
  const Measurement& measured;
  const Roofline& roofline;
  const Analysis& analysis;
  const Peaks& peaks;
  Trace trace;    // empty if there is none
  Device device;  // with the simulated caches
  bool is_gpu;
  double seconds;  // of a step; longer than measured if smaller simulated caches would make it so
  double compulsory_bytes = 0;
  std::int64_t working_set_bytes;  // less than the buffers, if the kernel leaves much of them alone
  // No kernel with these flops and these data could take less than the floor.
  std::string floor_name;
  double floor_seconds = 0;
};

using Findings = std::vector<Finding>;

void advise_on_accesses(const Evidence& evidence, Findings& findings);
void advise_on_traffic(const Evidence& evidence, Findings& findings);
void advise_on_caches(const Evidence& evidence, Findings& findings);
void advise_on_execution(const Evidence& evidence, Findings& findings);

}  // namespace cldyno
