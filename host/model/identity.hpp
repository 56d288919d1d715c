// The id of a result.
#pragma once

#include <string>

#include "model/report.hpp"

namespace cldyno {

// Equal for two rows exactly when they are the same experiment. Stored results are matched by it,
// so it never changes.
std::string identify(const Result& result);

}  // namespace cldyno
