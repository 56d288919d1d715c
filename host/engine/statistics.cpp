#include "engine/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace cldyno {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::optional<double> spread(const std::vector<double>& values) {
  if (values.size() < 2) return std::nullopt;
  const double centre = median(values);
  std::vector<double> deviations = values;
  for (double& value : deviations) value = std::abs(value - centre);
  return centre > 0 ? 1.4826 * median(deviations) / centre : 0;
}

}  // namespace cldyno
