// A built row's code, as its device's compiler has made it.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// Failures are thrown. With `verbose`, the log tells what the compiler can of registers and spills.
Binary take_binary(Session& session, const Row& row, const std::vector<Launch>& launches,
                   bool verbose);

}  // namespace cldyno
