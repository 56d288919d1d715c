#include "engine/memory_groups.hpp"

#include <algorithm>
#include <map>

#include "planner/footprint.hpp"

namespace cldyno {
namespace {

// This has the largest footprint that each of a group's workers will have.
using WorkerPeaks = std::map<Placement, Footprint>;

// Adds the execution's footprint, unless the workers would then not fit in memory together.
bool join_if_room(const Execution& execution, double host_bytes, WorkerPeaks& group) {
  const Device& device = execution.device();
  const Footprint needed = footprint(device, execution.plan());
  WorkerPeaks workers = group;
  Footprint& own = workers[execution.plan().placement];
  own = {std::max(own.device_bytes, needed.device_bytes),
         std::max(own.host_bytes, needed.host_bytes)};
  Footprint total;
  for (const auto& [placement, peak] : workers) {
    total.host_bytes += peak.host_bytes;
    if (placement.device == device.index) total.device_bytes += peak.device_bytes;
  }
  const bool fits =
      workers.size() == 1 || (total.host_bytes <= host_bytes &&
                              total.device_bytes <= static_cast<double>(device.memory_bytes));
  if (fits) group = workers;
  return fits;
}

}  // namespace

std::vector<Group> group_by_memory(std::vector<Execution>& executions, double host_bytes) {
  std::vector<Group> groups;
  std::vector<WorkerPeaks> peaks;
  for (Execution& execution : executions) {
    if (!execution.alive()) continue;
    // A new group has only one worker, and so always has room.
    for (std::size_t i = 0;; ++i) {
      groups.resize(std::max(groups.size(), i + 1));
      peaks.resize(groups.size());
      if (!join_if_room(execution, host_bytes, peaks[i])) continue;
      groups[i].push_back(&execution);
      break;
    }
  }
  return groups;
}

}  // namespace cldyno
