#include "report/text/phases_text.hpp"

#include <algorithm>
#include <cmath>
#include "report/text/phrases.hpp"
#include "support/units.hpp"

namespace cldyno {

std::vector<Phase> summed_phases(const Report& report) {
  std::vector<Phase> phases;
  for (const Phase& phase : report.phases) add_phase(phases, {phase.name, phase.seconds});
  return phases;
}

std::string phases_table(const Report& report) {
  if (report.wall_seconds <= 0) return {};
  std::vector<Phase> shown;
  Phase small{"shorter phases", 0};
  for (const Phase& phase : summed_phases(report)) {
    const bool always = phase.name.starts_with("kernel") || phase.name == "unexplained";
    if (always || phase.seconds >= 0.005 * report.wall_seconds) {
      shown.push_back(phase);
    } else {
      small.seconds += phase.seconds;
    }
  }
  if (small.seconds > 0) shown.push_back(small);
  Table table;
  for (const Phase& phase : shown) {
    const double fraction = phase.seconds / report.wall_seconds;
    table.push_back(
        {phase.name, format_seconds(phase.seconds), percent_text(fraction, 1),
         std::string(static_cast<std::size_t>(std::lround(40 * std::clamp(fraction, 0.0, 1.0))),
                     '#')});
  }
  return fmt::format("\nWhere {} went\n{}", format_seconds(report.wall_seconds),
                     render_list(table, "lrrl", "  "));
}

std::string phases_text(const Report& report) {
  constexpr double long_wait_seconds = 30;
  double timed = 0;
  for (const Phase& phase : report.phases)
    timed += phase.name.starts_with("kernel") ? phase.seconds : 0;
  const bool dominate = report.wall_seconds - timed > std::max(long_wait_seconds, 2 * timed);
  return report.shows_phases || dominate ? phases_table(report) : "";
}

Table launch_times_table(const std::vector<Result>& results) {
  Table table{{"kernel", "launch", "per step", "% of step"}};
  for (const Result& result : results) {
    const auto times = result.launch_times();
    double total = 0;
    for (const auto& [name, seconds] : times) total += seconds;
    for (const auto& time : times) {
      const bool is_first = &time == times.data();
      table.push_back({is_first && results.size() > 1 ? configuration_text(result) : "", time.first,
                       format_seconds(time.second),
                       total > 0 ? percent_text(time.second / total) : ""});
    }
  }
  return table.size() > 1 ? table : Table();
}

std::string launch_times_text(const std::vector<Result>& results) {
  const Table table = launch_times_table(results);
  return table.empty() ? "" : "\n" + render_table(table, launch_times_alignment);
}

}  // namespace cldyno
