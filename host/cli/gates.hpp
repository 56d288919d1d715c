// The exit statuses that a script can ask for: 7 for a slowdown, and 8 for anything unproven.
#pragma once

#include "cli/outputs.hpp"
#include "engine/expand/experiment.hpp"

namespace cldyno {

struct Gates {
  // Adds what the experiment and its workload ask for.
  void adopt(const Experiment& experiment, ReportFiles& files);

  // Returns the command's exit status, given the one that it has without any gate.
  [[nodiscard]] Exit exit_for(const Report& report, Exit ungated) const;

  bool strict = false, fail_on_slowdown = false;
  double threshold_percent = 5;
};

}  // namespace cldyno
