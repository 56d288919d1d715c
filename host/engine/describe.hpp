// Describing a planned configuration for a report, and giving it its result id.
#pragma once

#include "model/description.hpp"
#include "planner/prepared.hpp"

namespace cldyno {

// The planning may have stopped half way. Two descriptions get the same id exactly when they are of
// the same experiment. Stored results are matched by it, so the text that feeds it never changes.
Description describe_configuration(const Prepared& prepared);

}  // namespace cldyno
