// What happens to the outputs after the last step: they are summarised and saved.
#pragma once

#include "measure/monitor.hpp"
#include "model/executor.hpp"

namespace cldyno {

// A NaN or an infinity in an output that has a reference is a wrong result.
void read_back(Executor& executor, Monitor& monitor, const Plan& plan, Outcome& outcome);

}  // namespace cldyno
