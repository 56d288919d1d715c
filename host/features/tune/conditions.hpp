// The conditions on a search's parameters, in terms of those parameters alone.
#pragma once

#include "engine/experiment.hpp"
#include "features/tune/enumeration.hpp"
#include "planner/prepared.hpp"

namespace cldyno {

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
