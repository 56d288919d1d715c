// What an application could do better, each with its cost and a next step.
#pragma once

#include "features/record/ledger.hpp"

namespace cldyno {

// Returns the findings that matter, the most costly first. Their costs can overlap.
std::vector<ApplicationFinding> findings_of(const Report& recording, const Habits& habits);

}  // namespace cldyno
