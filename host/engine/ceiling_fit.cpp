#include "engine/ceiling_fit.hpp"

#include <algorithm>

namespace cldyno {

void place_on_roofline(Roofline& roofline, double step_seconds, const Peaks& peaks) {
  roofline.above_roof.clear();
  double largest = 0;
  const auto note = [&](const std::string& name, double fraction) {
    if (fraction > largest) roofline.bound = name;
    largest = std::max(largest, fraction);
    if (fraction > 1) roofline.above_roof.push_back(name);
    return fraction;
  };
  for (Level& level : roofline.levels) {
    level.bytes_per_second = level.bytes / step_seconds;
    if (level.bytes > 0 && roofline.flops > 0)
      level.arithmetic_intensity = roofline.flops / level.bytes;
    level.ceiling = ceiling(peaks.bytes_per_second, level.name);
    if (level.ceiling) level.fraction = note(level.name, level.bytes_per_second / *level.ceiling);
  }
  roofline.flops_per_second = roofline.flops / step_seconds;
  for (const char* kind : {"vector_", "fma_"})
    roofline.compute_ceiling = std::max(
        roofline.compute_ceiling, ceiling(peaks.flops_per_second, kind + roofline.precision()));
  if (roofline.compute_ceiling && roofline.flops > 0)
    roofline.compute_fraction =
        note("compute", roofline.flops_per_second / *roofline.compute_ceiling);
  if (largest > 0) roofline.headroom = 1 / largest;
}

}  // namespace cldyno
