// From the trials to a winner: the best few are timed again, in turns, and the winner is verified
// in a new worker.
#pragma once

#include "features/tune/trials.hpp"

namespace cldyno {

// Replaces the finalists' results, and sets the search's winner, or its groups if outputs disagree.
void select_winner(Session& session, const Space& space, Trials& trials,
                   std::vector<Result>& results, Search& search);

}  // namespace cldyno
