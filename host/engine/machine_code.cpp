#include "engine/machine_code.hpp"

#include "support/folders.hpp"

namespace cldyno {

Binary take_binary(Session& session, const Execution& execution,
                   const std::vector<Launch>& launches, bool verbose) {
  // A binary from the build cache may lack the code for this work-group size.
  Job job{Job::Kind::compile, execution.uncached_plan()};
  job.plan.launches = launches;
  const TemporaryFolder cache;
  if (const std::string& option = execution.device().driver_traits.verbose_option;
      verbose && !option.empty()) {
    // Its log tells the registers, unless the driver's cache makes compiling needless.

    job.plan.programs.front().options += " " + option;
    job.driver_cache = cache.path();
  }
  const Outcome outcome = session.attempt(execution, job, "machine code");
  if (!succeeded(outcome.status)) throw Error(exit_of(outcome.status), outcome.message);
  return outcome.binary;
}

}  // namespace cldyno
