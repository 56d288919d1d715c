// `run` and `compare`: build every row, verify every row, then sample them in turns.
#pragma once

#include <functional>

#include "model/report.hpp"
#include "model/runner.hpp"
#include "study/request.hpp"

namespace cldyno {

struct Observer {
  // `task` says which row is at work, and on what.
  std::function<void(const std::string& task, const Progress&)> on_progress;
  std::function<void(const std::string&)> on_notice;
  // After each round of a comparison, with the results so far. May be empty.
  std::function<void(const Report&)> on_round;
};

Report run_comparison(const Request& request, Runner& runner, const Observer& observer);

// The first failed row's code. An unsupported row counts only if no row ran.
Exit exit_of(const Report& report);

}  // namespace cldyno
