#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "engine/comparison.hpp"
#include "features/analyze/analyze.hpp"

namespace cldyno {

Exit analyze_command(const Invocation& invocation) {
  const Outputs outputs(invocation);
  const Report report =
      run_analysis(invocation.request, *make_runner(invocation), {show_progress, print_notice, {}});
  outputs.finish(report);
  return exit_of(report);
}

}  // namespace cldyno
