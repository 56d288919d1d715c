// Whether two rows' times really differ, and by how much.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace cldyno {

// A row's time in each round that it took part in.
using Rounds = std::map<std::int64_t, double>;

struct Ratio {
  double value = 1;  // of the two medians
  // 99% confidence. None with fewer than three rounds on a side.
  std::optional<double> low, high;
  bool tie = true;  // the interval holds 1, or the difference is under 2%
};

// How many times as fast `row` is as `base`; `value` is that figure by their medians.
Ratio compare_rounds(const Rounds& base, const Rounds& row, double value);

}  // namespace cldyno
