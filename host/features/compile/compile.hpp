// `compile`: one kernel file, resolved as `run` would, to the form that was asked for.
#pragma once

#include "engine/session.hpp"
#include "model/compilation.hpp"

namespace cldyno {

// The request's `output` is where the result will be written, if anywhere. Failures are thrown.
Compilation run_compilation(const Request& request, Runner& runner, const Observer& observer);

}  // namespace cldyno
