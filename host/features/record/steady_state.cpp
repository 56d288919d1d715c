#include "features/record/steady_state.hpp"

#include <algorithm>
#include <tuple>

namespace cldyno {

std::pair<double, double> busiest_period(const TimeBins& launches, const TimeBins& kernel_seconds,
                                         double wall_seconds) {
  constexpr std::size_t count = 4096;
  const auto moment = [&](std::size_t slice) {
    return wall_seconds * static_cast<double>(slice) / count;
  };
  // This is the share of the work that comes before each slice.
  std::vector<double> before(count + 1);
  for (const TimeBins* work : {&launches, &kernel_seconds}) {
    const double all = std::max(work->sum(0, wall_seconds), 1e-12);
    double so_far = 0;
    for (std::size_t i = 0; i < count; ++i)
      before[i + 1] += (so_far += work->sum(moment(i), moment(i + 1))) / all / 2;
  }
  std::size_t first = 0;
  std::size_t end = count;
  for (std::size_t from = 0, to = 1; to <= count; ++to) {
    while (from < to && before[to] - before[from + 1] >= 0.8) ++from;
    if (before[to] - before[from] >= 0.8 && to - from < end - first)
      std::tie(first, end) = std::pair(from, to);
  }
  const auto is_empty = [&](std::size_t slice) { return before[slice + 1] == before[slice]; };
  std::size_t longest_pause = 0;
  for (std::size_t i = first, pause = 0; i < end; ++i)
    longest_pause = std::max(longest_pause, pause = is_empty(i) ? pause + 1 : 0);
  const std::size_t reach = std::max(2 * longest_pause, (end - first) / 50) + 1;
  for (std::size_t i = first; i-- > 0 && first - i <= reach;) first = is_empty(i) ? first : i;
  for (std::size_t i = end; i < count && i - end < reach; ++i) end = is_empty(i) ? end : i + 1;
  return {moment(first), moment(end)};
}

}  // namespace cldyno
