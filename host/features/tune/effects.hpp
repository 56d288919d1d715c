// Which parameters mattered in a search.
#pragma once

#include "features/tune/space.hpp"

namespace cldyno {

// Returns the effect of each parameter that took several values in the trials that ran, the largest
// first. It returns none if the trials are too few to tell.
std::vector<Effect> effects_in(const Space& space, const std::vector<Result>& results);

}  // namespace cldyno
