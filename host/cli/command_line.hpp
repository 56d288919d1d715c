// The program's entry: parse the command line, and run the command that it names.
#pragma once

#include <string>
#include <vector>

#include "support/error.hpp"

namespace cldyno {

// `words` are the arguments after the program's name. Errors are printed, and not thrown.
Exit run_command_line(const std::vector<std::string>& words);

}  // namespace cldyno
