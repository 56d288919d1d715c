// What happens to the outputs after the last step: they are summarised and saved.
#pragma once

#include "model/array.hpp"
#include "model/executor.hpp"
#include "worker/server/monitor.hpp"

namespace cldyno {

// The interior. `slots` is the room that each element gets, in scalars.
Array download(Executor& executor, const Buffer& buffer, std::int64_t slots);

// With `finite`, a NaN or an infinity in an output is a wrong result; otherwise it gets a notice.
void read_back(Executor& executor, Monitor& monitor, const Plan& plan, bool finite,
               Outcome& outcome);

}  // namespace cldyno
