// The runs that verify a plan, and what their outputs are compared with.
#pragma once

#include "verify/inputs/input_sets.hpp"

namespace cldyno {

// Sets the plan's verification runs, its reference and its tolerance. Its arguments must be bound,
// since those decide which buffers go to the device.
void plan_verification(const Configuration& configuration, Scope& scope, Plan& plan,
                       Notices& notices);

// Returns a run of one step from the set's inputs.
VerificationRun run_of_set(const InputSet& set, const Configuration& configuration,
                           const Plan& plan, Scope& scope);

// Returns the run with the outputs in these files as the expected ones, after all steps.
VerificationRun expecting(VerificationRun run, const Bindings& files,
                          const Configuration& configuration, const Plan& plan, Scope& scope,
                          Notices& notices);

// These are the files that hold what a Python reference has returned for one problem. There are
// none if it raised an exception for an input set.
struct FunctionOutputs {
  Bindings files;
  double seconds = 0;  // that the call took
};
// The function is called once for each problem, since this keeps what it has returned.
using KnownOutputs = std::map<std::string, FunctionOutputs>;

// Returns what the workload's function gives for these buffers of the plan. If they are those of an
// input set, it may refuse them.
const FunctionOutputs& function_outputs(const Workload& workload, const Plan& plan,
                                        const std::vector<Buffer>& buffers, bool of_set,
                                        KnownOutputs& known);

// Returns `prepared`, expecting what its function returns for the inputs of `bound`.
Prepared with_function_outputs(Prepared prepared, const Plan& bound, KnownOutputs& known,
                               Notices& notices);

}  // namespace cldyno
