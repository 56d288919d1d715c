// Verifying one execution, before it is timed.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// With `repeats`, the kernel must also be right in many more runs.
void verify(Session& session, Execution& execution, bool repeats = false);

}  // namespace cldyno
