// Taking a built kernel's code, as its device's compiler has made it.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// Failures are thrown. With `verbose`, the log reports registers and spills, where the driver can.
Binary take_binary(Session& session, const Execution& execution,
                   const std::vector<Launch>& launches, bool verbose);

}  // namespace cldyno
