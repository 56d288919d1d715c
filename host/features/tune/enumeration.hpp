// Listing the combinations of values that meet some conditions, without visiting the others: each
// condition is tested as soon as its parameters have values.
#pragma once

#include "engine/expand/experiment.hpp"
#include "features/tune/points.hpp"
#include "planner/prepared.hpp"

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

struct Conditions {
  std::vector<NumberAxis> axes;
  std::vector<Expression> all;
  // False if one is left out, such as a condition on a buffer's stride that follows a parameter.
  // Only the planner can test that.
  bool complete = true;
};

// Gathers `require` and the limits on the launch sizes from any one configuration of the search.
// Its planning may have stopped half way.
Conditions conditions_of(const Prepared& probe, const std::vector<NamedValues>& axes);

}  // namespace cldyno
