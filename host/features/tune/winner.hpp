// From the trials to a winner: the best few are timed again, in turns, and the winner is verified
// in a new worker.
#pragma once

#include "features/tune/trials.hpp"

namespace cldyno {

// Samples the configurations that would not be finalists once more, the most promising first, for
// about `seconds`. Their first samples may have met a busy moment.
void take_second_look(Session& session, Trials& trials, std::vector<Result>& results,
                      double seconds);

// Replaces the finalists' results, and sets the search's winner, or its groups if outputs disagree.
// The configurations with the labels `invited` are finalists whatever their times.
void select_winner(Session& session, const Space& space, Trials& trials,
                   const std::vector<std::string>& invited, std::vector<Result>& results,
                   Search& search);

// Verifies a result as `run` would: from source, in a worker that no other configuration has
// touched. It must also be right in many repeats, and free of data races. Returns that run.
Execution confirm(Session& session, const Space& space, Trials& trials,
                  const std::vector<Result>& results, std::size_t place);

}  // namespace cldyno
