// What clang shows about a kernel's use of its buffers, kept for the command and in the build
// cache.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// Returns null if clang is missing, or cannot compile the launch's program.
const DataFlow* flow_of(Session& session, const Execution& execution, const Launch& launch);

}  // namespace cldyno
