#include "engine/machine_code.hpp"

#include "support/folders.hpp"

namespace cldyno {

Binary take_binary(Session& session, const Execution& execution,
                   const std::vector<Launch>& launches, bool verbose) {
  // A binary from the build cache may lack the code for this work-group size.
  const Plan plan = execution.uncached_plan();
  CompileJob job{{plan.placement, plan.programs.front(), plan.timeout_seconds}, launches};
  const TemporaryFolder cache;
  WorkerSetup worker;
  if (const std::string& option = execution.device().driver_traits.verbose_option;
      verbose && !option.empty()) {
    // Its log tells the registers, unless the driver's cache makes compiling needless.
    job.build.program->options += " " + option;
    worker.driver_cache = cache.path();
  }
  const auto outcome = session.attempt(execution, job, "machine code", worker);
  if (!succeeded(outcome.status)) throw Error(exit_of(outcome.status), outcome.message);
  return outcome.binary;
}

}  // namespace cldyno
