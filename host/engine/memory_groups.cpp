#include "engine/memory_groups.hpp"

#include <algorithm>
#include <map>

#include "planner/footprint.hpp"

namespace cldyno {
namespace {

bool fits(const Group& group, double host_bytes) {
  std::map<Placement, Footprint> workers;
  for (const Execution* execution : group) {
    const Footprint needed = footprint(execution->device(), execution->plan());
    Footprint& peak = workers[execution->plan().placement];
    peak = {std::max(peak.device_bytes, needed.device_bytes),
            std::max(peak.host_bytes, needed.host_bytes)};
  }
  const Device& device = group.back()->device();
  Footprint total;
  for (const auto& [placement, peak] : workers) {
    total.host_bytes += peak.host_bytes;
    if (placement.device == device.index) total.device_bytes += peak.device_bytes;
  }
  return workers.size() == 1 || (total.host_bytes <= host_bytes &&
                                 total.device_bytes <= static_cast<double>(device.memory_bytes));
}

}  // namespace

std::vector<Group> group_by_memory(std::vector<Execution>& executions, double host_bytes) {
  std::vector<Group> groups;
  for (Execution& execution : executions) {
    if (!execution.alive()) continue;
    const auto joins = [&](Group& group) {
      group.push_back(&execution);
      if (fits(group, host_bytes)) return true;
      group.pop_back();
      return false;
    };
    if (std::ranges::none_of(groups, joins)) groups.push_back({&execution});
  }
  return groups;
}

}  // namespace cldyno
