#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"

#include "engine/comparison.hpp"

namespace cldyno {

Exit compare_command(const Invocation& invocation) {
  const Request& request = invocation.request;
  if (request.single && (request.devices.size() > 1 || request.kernels.size() > 1))
    fail(Exit::usage, "run takes one --device and one --kernel; use compare for several");
  const Outputs outputs(invocation);
  Observer observer{show_progress, print_notice, {}};
  if (!request.single && outputs.any_file())
    observer.on_round = [&](const Report& report) { outputs.save(report); };
  const Report report = run_comparison(request, *make_runner(invocation), observer);
  outputs.finish(report);
  return exit_of(report);
}

}  // namespace cldyno
