// Finding and running other people's programs.
#pragma once

#include <string>
#include <vector>

namespace cldyno {

// Empty if it is not on PATH.
std::string find_program(const std::string& name);

// The same, but a missing one is an Error that names the package. `purpose` completes "... needs".
std::string need_program(const std::string& name, const std::string& package,
                         const std::string& purpose);

struct ToolResult {
  bool succeeded = false;
  std::string output;  // both streams
};

ToolResult run_tool(const std::vector<std::string>& command, double timeout_seconds);

}  // namespace cldyno
