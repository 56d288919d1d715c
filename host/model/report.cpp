#include "model/report.hpp"

#include <cmath>

#include "support/text.hpp"

namespace cldyno {

void Report::add_searches(Report other) {
  const auto shift = [this](std::size_t& index) { index += results.size(); };
  for (Search& search : other.searches) {
    shift(search.first_result);
    if (search.winner) shift(*search.winner);
    if (search.overall) shift(*search.overall);
    if (search.unbeaten) shift(*search.unbeaten);
    std::ranges::for_each(search.rivals, shift);
    for (auto& group : search.groups) std::ranges::for_each(group, shift);
  }
  for (Result& result : other.results) {
    if (result.measurement) std::ranges::for_each(result.measurement->ties, shift);
  }
  append(results, other.results);
  append(searches, other.searches);
}

double Result::ranked_seconds() const {
  if (!measurement) return HUGE_VAL;
  const Timing& seconds = measurement->seconds;
  return (placement.end_to_end ? seconds.end_to_end : seconds.kernel) /
         static_cast<double>(measurement->steps_timed);
}

std::vector<std::pair<std::string, double>> Description::launch_times() const {
  std::vector<std::pair<std::string, double>> times;
  std::map<std::string, int> seen;
  for (const TimedLaunch& launch : launches) {
    if (!launch.seconds) continue;
    const int number = ++seen[launch.entry];
    times.emplace_back(launch.entry + (number > 1 ? "#" + std::to_string(number) : ""),
                       *launch.seconds);
  }
  if (times.size() < 2) times.clear();
  return times;
}

}  // namespace cldyno
