#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"

#include "study/comparison.hpp"
#include "study/inspection.hpp"

namespace cldyno {

Exit check_command(const Invocation& invocation) {
  const Outputs outputs(invocation);
  const Report report = run_inspection(invocation.request, *make_runner(invocation),
                                       {show_progress, print_notice, {}});
  outputs.finish(report);
  return exit_of(report);
}

}  // namespace cldyno
