// Comparing routes: how soon each gives its first result, and when that stops paying.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// Each start is in a new worker, since a compiler's first build is its slowest. The first of a pair
// meets an empty driver cache, and the second what the first left there.
void time_starts(Session& session, std::vector<Row>& rows);

// For a report whose results are measured. They are those of the first rows, in order.
void add_break_even(const std::vector<Row>& rows, Report& report);

}  // namespace cldyno
