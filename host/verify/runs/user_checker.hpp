// Having the user's own program judge the outputs.
#pragma once

#include "verify/wording.hpp"
#include "worker/device/buffer_reader.hpp"

namespace cldyno {

// Throws if the checker itself fails.
Judgement run_checker(const Plan& plan, const VerificationRun& run, const BufferReader& outputs,
                      ErrorSummary& errors);

}  // namespace cldyno
