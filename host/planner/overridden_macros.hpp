// A source's own #define silently wins over a -D, so every value of a sweep runs the same code.
#pragma once

#include "planner/configuration.hpp"

namespace cldyno {

// Returns a warning for each of the program's macros that `code`, which has no comments, defines
// again.
Notices overridden_macros(const Program& program, const LaunchSpec& launch,
                          const std::string& code);

// Returns the source with the lines blank that define or undefine one of `defines`.
std::string without_defines(const std::string& source,
                            const std::map<std::string, std::string>& defines);

}  // namespace cldyno
