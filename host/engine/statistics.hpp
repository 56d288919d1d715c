// Statistics of timing samples. They are robust, because a busy machine adds slow outliers.
#pragma once

#include <optional>
#include <vector>

namespace cldyno {

// Returns the median. `values` must not be empty.
double median(std::vector<double> values);
// Returns the median absolute deviation as a fraction of the median, scaled to equal a normal
// distribution's standard deviation. A single value has no spread.
std::optional<double> spread(const std::vector<double>& values);

}  // namespace cldyno
