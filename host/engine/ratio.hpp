// Whether the times of two configurations really differ, and by how much.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace cldyno {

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

}  // namespace cldyno
