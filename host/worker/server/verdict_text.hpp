// What to tell the user of a check.
#pragma once

#include "model/outcome.hpp"

namespace cldyno {

// For a verdict with a mismatch.
std::string describe_mismatch(const Plan& plan, const Verdict& verdict, const Mismatch& first);

// For one without: notices of what the check could not see.
std::vector<std::string> weaknesses_of(const Plan& plan, const Verdict& verdict);

}  // namespace cldyno
