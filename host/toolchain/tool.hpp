// Finding and running external programs.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cldyno {

// Returns the program's path, or an empty string if it is not on PATH.
std::string find_program(const std::string& name);

// Returns the program's path, or throws the Error "PURPOSE needs the program NAME ...; REMEDY".
std::string need_program(const std::string& name, const std::string& purpose,
                         const std::string& remedy);

struct ToolResult {
  [[nodiscard]] bool succeeded() const { return exit_status == 0; }

  std::optional<int> exit_status;  // absent if a signal ended it
  std::string output;              // standard output and standard error together
};

ToolResult run_tool(const std::vector<std::string>& command, double timeout_seconds);

}  // namespace cldyno
