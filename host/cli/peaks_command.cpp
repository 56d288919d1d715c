#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "features/peaks/peak_meter.hpp"

namespace cldyno {

Exit peaks_command(const Invocation& invocation) {
  const Outputs outputs(invocation);
  outputs.finish(
      run_peaks(invocation.request, *make_runner(invocation), {show_progress, print_notice, {}}));
  return Exit::success;
}

}  // namespace cldyno
