// Has a Python function compute the expected outputs.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// Returns `prepared`, expecting what its function returns for the inputs of `bound`. The function
// is called once for each problem, however many configurations share that.
Prepared with_function_outputs(Session& session, Prepared prepared, const Plan& bound);

}  // namespace cldyno
