// A search that looks its times up in an earlier report. It shows what a budget or a seed would
// have found, at no cost.
#pragma once

#include "features/tune/space.hpp"
#include "features/tune/tune_options.hpp"

namespace cldyno {

Report replay_search(const Space& space, const TuneOptions& options);

}  // namespace cldyno
