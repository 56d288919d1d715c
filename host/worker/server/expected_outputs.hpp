// The outputs that a check expects, from a built-in function, a kernel file or array files.
#pragma once

#include "model/array.hpp"
#include "worker/server/stepper.hpp"

namespace cldyno {

using Arrays = std::map<std::string, Array>;
using BuiltinReference =
    std::function<Arrays(const Plan&, const Check&, const Executor::StepDone&)>;

// These return a plan that runs on the check's inputs with resident buffers, and whose outputs are
// those that the check compares. The first runs the reference kernel, and the second the kernel
// under test.
Plan reference_plan(const Plan& plan, const Check& check);
Plan tested_plan(const Plan& plan, const Check& check);

// Runs such a plan, and returns its outputs. It frees all buffers on the device.
Arrays outputs_after(Stepper& stepper, const Plan& plan, std::int64_t steps);

Arrays load_expected(const Plan& plan, const Check& check);

// Returns text that identifies a launch by its code and its global and local sizes.
std::string launch_text(const Plan& plan, const Launch& launch);
// Returns a key that is equal for two plans only if they run the same code on the same inputs.
std::string run_key(const Plan& plan, std::int64_t steps);
// Returns a key that is equal for two checks only if they expect the same outputs.
std::string reference_key(const Plan& plan, const Check& check);

}  // namespace cldyno
