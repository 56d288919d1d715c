// Statistics of timing samples. They are robust ones: a busy machine adds outliers, on one side.
#pragma once

#include <optional>
#include <vector>

namespace cldyno {

// Of at least one value.
double median(std::vector<double> values);
// The median absolute deviation, scaled to equal a normal distribution's standard deviation, as a
// share of the median. None for a single value.
std::optional<double> spread(const std::vector<double>& values);

}  // namespace cldyno
