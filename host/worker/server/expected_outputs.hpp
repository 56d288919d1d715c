// What a check expects: the result of a native function, of a kernel file, or arrays in files.
#pragma once

#include "worker/server/stepper.hpp"
#include "worker/server/verification.hpp"

namespace cldyno {

using Arrays = std::map<std::string, Array>;
using BuiltinReference =
    std::function<Arrays(const Plan&, const Check&, const Executor::StepDone&)>;

// Runs the plan's reference launches. It leaves the device without buffers.
Arrays run_kernel_reference(Stepper& stepper, const Plan& plan, const Check& check);

Arrays load_expected(const Check& check);

// Tells launches apart by their code and their geometry.
std::string launch_text(const Plan& plan, const Launch& launch);
// Equal for two plans only if their checks expect the same.
std::string reference_key(const Plan& plan);

}  // namespace cldyno
