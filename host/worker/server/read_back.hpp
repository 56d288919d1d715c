// What happens to the outputs after the last step: they are summarised and saved.
#pragma once

#include "model/array.hpp"
#include "model/executor.hpp"
#include "worker/server/monitor.hpp"

namespace cldyno {

// Reads a buffer from the device, without halo or padding. Each element takes `slots` scalars in
// the result.
Array download(Executor& executor, const Buffer& buffer, std::int64_t slots);

// Summarises, draws and saves the outputs. With `finite`, a NaN or an infinity in an output is a
// wrong result; otherwise it gets a notice.
void read_back(Executor& executor, Monitor& monitor, const Plan& plan, bool finite,
               Outcome& outcome);

}  // namespace cldyno
