// A race can make a kernel faster and still give the right result in most runs, so a search would
// favour it. A winner is therefore run in the simulator first.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// Describes a data race in the execution's kernel, or returns an empty string. A notice says if
// races could not be looked for.
std::string find_race(Session& session, const Execution& execution);

}  // namespace cldyno
