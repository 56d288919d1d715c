// The best single configuration over several problem sizes.
#pragma once

#include <deque>

#include "features/tune/size_search.hpp"

namespace cldyno {

// Returns the labels of the configurations that could be the best over all sizes: the fastest at
// each size of those that are valid at all of them, and the best few that have been tried at all.
std::vector<std::string> overall_candidates(const std::deque<SizeSearch>& sizes);

// Chooses among the configurations that were finalists at every size, by the geometric mean of
// their times, and sets each search's `overall`. It sets none if a size has no winner.
void select_overall(Session& session, std::deque<SizeSearch>& sizes);

}  // namespace cldyno
