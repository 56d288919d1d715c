// Rivals: fixed configurations that are timed with a search's finalists, and that a winner must
// beat.
#pragma once

#include "features/tune/space.hpp"
#include "features/tune/tune_options.hpp"

namespace cldyno {

// Returns the rivals, built and verified on the space's problem and device. They take the swap and
// the verification of `overrides`. A rival that fails is left out, with a notice.
std::vector<Execution> ready_rivals(Session& session, const Space& space,
                                    const std::vector<Rival>& rivals,
                                    const WorkloadOverrides& overrides);

// A rival's result, and the index by which the ties of other results name it.
struct TimedRival {
  std::size_t place = 0;
  Result result;
};

// Returns the place, in `rivals`, of the best one that the result is not clearly faster than.
std::optional<std::size_t> unbeaten_by(const Result& result, const std::vector<TimedRival>& rivals);

// Appends the rivals to a search's results, and lists them in the search.
void add_rivals(const std::vector<TimedRival>& rivals, std::vector<Result>& results,
                Search& search);

}  // namespace cldyno
