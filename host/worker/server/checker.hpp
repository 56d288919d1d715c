// Having the user's own program judge the outputs.
#pragma once

#include "worker/server/buffer_reader.hpp"

namespace cldyno {

// Returns why the outputs are wrong, or an empty string. It throws if the checker itself fails.
std::string run_checker(const Plan& plan, const Check& check, const BufferReader& outputs,
                        Verdict& verdict);

}  // namespace cldyno
