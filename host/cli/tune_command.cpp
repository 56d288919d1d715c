#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"

#include "backend/opencl/vendors.hpp"
#include "engine/comparison.hpp"
#include "features/tune/mpi_team.hpp"
#include "features/tune/tuner.hpp"

namespace cldyno {

Exit tune_command(const Invocation& invocation) {
  const auto team = join_team();
  const bool speaks = team->rank() == 0;
  const auto outputs = speaks ? std::make_unique<Outputs>(invocation) : nullptr;
  Observer observer{show_progress, print_notice, {}};
  if (!speaks)
    observer = {[](const std::string&, const Progress&) {}, [](const std::string&) {}, {}};
  const SharedDriverCache driver_cache;
  const Report report = run_tuning(
      invocation.request, [&] { return make_runner(invocation); }, *team, observer);
  if (!speaks) return Exit::success;  // any other status would make mpirun end the first rank
  outputs->finish(report);
  const auto has_winner = [](const Search& search) { return search.winner.has_value(); };
  return std::ranges::all_of(report.searches, has_winner) ? Exit::success : exit_of(report);
}

}  // namespace cldyno
