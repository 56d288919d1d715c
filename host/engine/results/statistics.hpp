// Statistics of timing samples, and whether two configurations really differ. They are robust,
// because a busy machine adds slow outliers.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "model/application.hpp"

namespace cldyno {

// Returns the median. `values` must not be empty.
double median(std::vector<double> values);
// Returns the median absolute deviation as a fraction of the median, scaled to equal a normal
// distribution's standard deviation. A single value has no spread.
std::optional<double> spread(const std::vector<double>& values);

// Confidence intervals by Yuen's t method for trimmed means, on the logarithms of the times.
// Trimming ignores the rounds that something else disturbed. Rounds are paired where they can be,
// which cancels drift.

// Rounds maps the number of each round that a configuration took part in to its time there.
using Rounds = std::map<std::int64_t, double>;

struct Ratio {
  double value = 1;  // the speedup: the ratio of the two medians
  // These bound the 99% confidence interval. They are absent if either side has under three rounds.
  std::optional<double> low, high;
  bool tie = true;  // the interval includes 1, or the difference is under 2%
};

// Estimates the speedup of `other` over `base`. `value` is that speedup as their medians give it.
Ratio compare_rounds(const Rounds& base, const Rounds& other, double value);

// Estimates the speedup between two separate runs, from each one's samples in the order in which
// they were taken. All samples of a run share the machine's state at that time, so more of them do
// not narrow the interval: it is as wide as the times within a run vary.
Ratio compare_runs(const std::vector<double>& base, const std::vector<double>& other, double value);

// Returns `faster` or `slower` for a change that is certain, and larger than the threshold. It is a
// `tie` if the interval rules out a larger slowdown, and else `inconclusive`.
SpeedVerdict verdict_on(const Ratio& ratio, double threshold);

// Returns half the width of the 99% confidence interval of the rounds' mean time, as a fraction.
double uncertainty_of(const Rounds& rounds);

}  // namespace cldyno
