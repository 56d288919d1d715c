// From a Configuration to a Plan. It takes two calls, because the kernel must be built, with its
// defines, before its signature is known. The planner runs nothing and writes no results.
#pragma once

#include "model/outcome.hpp"
#include "planner/prepared.hpp"

namespace cldyno {

// Resolves the variables, the buffers, the defines and the launch geometry.
Prepared prepare(Configuration configuration, Notices& notices);

// Binds the arguments by name, plans the verification, and checks the memory and the workload's
// rules. `signatures` has one for each of the plan's programs, and `host_bytes` is the memory that
// the host has free.
Plan bind(const Prepared& prepared, const std::vector<Signature>& signatures, double host_bytes,
          Notices& notices);

// Both calls report every failure with this.
class PlanningError : public Error {
 public:
  PlanningError(const Error& cause, Prepared so_far);

  // The status of the configuration. There is none if the mistake concerns the whole command.
  std::optional<Status> status;
  // What had been resolved, which is enough to describe the configuration in a report.
  std::shared_ptr<const Prepared> progress;
};

}  // namespace cldyno
