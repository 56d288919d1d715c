#include "toolchain/tool.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <cstring>
#include <sstream>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/units.hpp"

namespace cldyno {

std::string find_program(const std::string& name) {
  const auto runnable = [](const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
  };
  if (name.find('/') != std::string::npos) return runnable(name) ? name : "";
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const auto candidate = std::filesystem::path(folder) / name;
    if (runnable(candidate)) return candidate;
  }
  return {};
}

std::string need_program(const std::string& name, const std::string& purpose,
                         const std::string& remedy) {
  std::string path = find_program(name);
  if (!path.empty()) return path;
  fail(Exit::environment, "{} needs the program {}, which is not on PATH; {}", purpose, name,
       remedy);
}

ToolResult run_tool(const std::vector<std::string>& command, double timeout_seconds) {
  std::array<int, 2> ends{-1, -1};
  const bool piped = ::pipe2(ends.data(), O_CLOEXEC) == 0;
  const Descriptor from_tool(ends[0]);
  const pid_t pid = !piped ? 0
                           : spawn_program(command.front(), command, {},
                                           {{Descriptor(ends[1]).get(), STDOUT_FILENO},
                                            {STDOUT_FILENO, STDERR_FILENO}});
  if (pid == 0)
    fail(Exit::environment, "cannot start {}: {}; reinstall it", command.front(),
         std::strerror(errno));
  const double deadline = now_seconds() + timeout_seconds;
  ToolResult result;
  std::array<char, 1 << 16> piece;
  for (siginfo_t ended{}; ended.si_pid == 0;) {
    if (now_seconds() > deadline) {
      end_program(pid);
      fail(Exit::crashed, "{} took longer than {}; raise --timeout", command.front(),
           format_seconds(timeout_seconds));
    }
    pollfd readable{from_tool.get(), POLLIN, 0};
    // A child of the tool may keep the pipe open, so silence counts like its end.
    const ssize_t got =
        ::poll(&readable, 1, 100) > 0 ? ::read(from_tool.get(), piece.data(), piece.size()) : 0;
    if (got > 0) result.output.append(piece.data(), static_cast<std::size_t>(got));
    if (got == 0 &&
        ::waitid(P_PID, static_cast<id_t>(pid), &ended, WEXITED | WNOHANG | WNOWAIT) != 0)
      break;
  }
  // The tool may have written and ended just after the last poll.
  if (pollfd readable{from_tool.get(), POLLIN, 0}; ::poll(&readable, 1, 0) > 0) {
    const ssize_t got = ::read(from_tool.get(), piece.data(), piece.size());
    result.output.append(piece.data(), static_cast<std::size_t>(std::max<ssize_t>(0, got)));
  }
  if (const int status = end_program(pid); WIFEXITED(status))
    result.exit_status = WEXITSTATUS(status);
  return result;
}

}  // namespace cldyno
