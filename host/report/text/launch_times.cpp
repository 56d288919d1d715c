#include "report/text/launch_times.hpp"

#include "report/text/phrases.hpp"
#include "support/units.hpp"

namespace cldyno {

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
