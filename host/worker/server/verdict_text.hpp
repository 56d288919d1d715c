// Messages about the result of a check.
#pragma once

#include "model/outcome.hpp"

namespace cldyno {

// Returns the error message for a verdict that has a mismatch.
std::string describe_mismatch(const Plan& plan, const Verdict& verdict, const Mismatch& first);

// Returns notices about what a check that passed could not have detected.
std::vector<std::string> coverage_notices(const Plan& plan, const Verdict& verdict);

}  // namespace cldyno
