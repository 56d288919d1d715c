#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"

#include "engine/comparison.hpp"
#include "features/check/check.hpp"

namespace cldyno {

Exit check_command(const Invocation& invocation) {
  const Outputs outputs(invocation);
  const Report report = run_inspection(invocation.request, *make_runner(invocation),
                                       {show_progress, print_notice, {}});
  outputs.finish(report);
  return exit_of(report);
}

}  // namespace cldyno
