// The outputs that a verification run expects, from a built-in function, a kernel file or array
// files.
#pragma once

#include "verify/compare/forms.hpp"
#include "worker/device/stepper.hpp"

namespace cldyno {

using BuiltinReference =
    std::function<Arrays(const Plan&, const VerificationRun&, const Executor::StepDone&)>;

// These return a plan that runs on the run's inputs with resident buffers, and whose outputs are
// those that the run compares. The first runs the reference kernel, and the second the kernel
// under test.
Plan reference_plan(const Plan& plan, const VerificationRun& run);
Plan tested_plan(const Plan& plan, const VerificationRun& run);

struct Computed {
  Arrays outputs;
  double step_seconds = 0;
};
// Takes the run's steps with such a plan. Large buffers are then freed.
Computed outputs_after(Stepper& stepper, const Plan& plan, const VerificationRun& run);

Arrays load_expected(const Plan& plan, const VerificationRun& run);

// Returns text that identifies a launch by its code and its global and local sizes.
std::string launch_text(const Plan& plan, const Launch& launch);
// Returns a key that is equal for two plans only if they run the same code on the same inputs.
std::string run_key(const Plan& plan, std::int64_t steps);
// Returns a key that is equal for two runs only if they expect the same outputs.
std::string reference_key(const Plan& plan, const VerificationRun& run);

}  // namespace cldyno
