// Describing a planned configuration for a report, and giving it its result id.
#pragma once

#include "model/description.hpp"
#include "planner/prepared.hpp"

namespace cldyno {

// The planning may have stopped half way.
Description describe_configuration(const Prepared& prepared);

// Two descriptions have the same id exactly when they are of the same experiment. Stored results
// are matched by it, so the text that feeds it never changes.
std::string result_id(const Description& result);

}  // namespace cldyno
