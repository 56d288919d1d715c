// The two implementations of Runner.
#pragma once

#include <memory>

#include "model/runner.hpp"

namespace cldyno {

// Makes a Runner with one worker process per placement, which is replaced after a failure. This
// contains crashes and hangs, but it is not a sandbox.
std::unique_ptr<Runner> make_worker_runner();
// Makes a Runner that works in this process, for debuggers and profilers. A kernel's crash ends the
// program, and nothing times out.
std::unique_ptr<Runner> make_in_process_runner();

}  // namespace cldyno
