// The two Runners.
#pragma once

#include <memory>

#include "model/runner.hpp"

namespace cldyno {

// One worker process for each placement, replaced after a failure. This contains crashes and
// hangs; it is no sandbox.
std::unique_ptr<Runner> make_worker_runner();
// For debuggers and profilers. A kernel's crash ends the program, and nothing times out.
std::unique_ptr<Runner> make_in_process_runner();

}  // namespace cldyno
