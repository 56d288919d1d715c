// The outputs that a check expects, from a built-in function, a kernel file or array files.
#pragma once

#include "worker/server/stepper.hpp"
#include "worker/server/verification.hpp"

namespace cldyno {

using Arrays = std::map<std::string, Array>;
using BuiltinReference =
    std::function<Arrays(const Plan&, const Check&, const Executor::StepDone&)>;

// Runs the plan's reference launches, and returns their outputs. It frees all buffers on the
// device.
Arrays run_kernel_reference(Stepper& stepper, const Plan& plan, const Check& check);

Arrays load_expected(const Check& check);

// Returns text that identifies a launch by its code and its global and local sizes.
std::string launch_text(const Plan& plan, const Launch& launch);
// Returns a key that is equal for two plans only if their checks expect the same outputs.
std::string reference_key(const Plan& plan);

}  // namespace cldyno
