// Listing the combinations of values that meet some conditions, without visiting the others: each
// condition is tested as soon as its parameters have values.
#pragma once

#include "expr/expression.hpp"
#include "features/tune/points.hpp"

namespace cldyno {

struct NumberAxis {
  std::string name;
  int length = 0;
  std::vector<Number> values;  // needed only if a condition names the axis
};

// The conditions may name only the axes. One that has no value, as after a division by zero, is
// not met. Throws if there are too many combinations to keep, or to test.
Points enumerate_points(const std::vector<NumberAxis>& axes,
                        const std::vector<Expression>& conditions);

}  // namespace cldyno
