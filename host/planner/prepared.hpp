// A configuration with everything resolved that does not depend on the kernel's signature.
#pragma once

#include "planner/problem/problem.hpp"

namespace cldyno {

struct Prepared {
  Configuration configuration;
  Plan plan{};  // its launches have no arguments yet, and it has no verification runs
  Problem problem{};
  Symbols symbols{};
  LaunchSpec launch{};              // the workload's, the header's and the flags', merged
  std::vector<LaunchStep> steps{};  // one for each of the plan's launches
  // The values of the kernel's tunable parameters and of the user's -D options.
  std::map<std::string, std::string> params{};
  // Only expressions use these defines, so their values do not change the compiled code.
  std::vector<std::string> unread_defines{};
  // A reference that is a kernel file is prepared likewise. Its programs come last in the plan's.
  std::shared_ptr<const Prepared> reference{};
  std::size_t first_reference_program = 0;
};

}  // namespace cldyno
