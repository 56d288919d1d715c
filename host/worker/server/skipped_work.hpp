// Finding a kernel that does less work once its outputs hold the answer.
#pragma once

#include "model/runner.hpp"
#include "worker/server/stepper.hpp"

namespace cldyno {

// Buffers are restored before a sample, but not between its steps. This times a first and a second
// step alone, and returns a notice if the second is far faster. It overwrites the outputs.
std::vector<std::string> skipped_work_notices(Stepper& stepper, const Job& job,
                                              const Timing& sample);

}  // namespace cldyno
