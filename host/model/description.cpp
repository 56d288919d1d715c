#include "model/description.hpp"

namespace cldyno {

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
