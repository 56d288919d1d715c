// Running the application as a shell would: with the same streams, terminal and signal
// dispositions.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cldyno {

struct Ending {
  int exit_status = 0;  // as a shell gives it: 128 plus the number of a signal
  std::optional<int> signal;
  double seconds = 0;  // on the monotonic clock
};

// Runs the command with these variables set, and calls `meanwhile` again and again. That returns
// the pause until its next call, which is under a second. A request to stop goes to the
// application, which decides whether to end.
Ending run_application(std::vector<std::string> command,
                       const std::map<std::string, std::string>& variables,
                       const std::function<std::chrono::nanoseconds()>& meanwhile);

}  // namespace cldyno
