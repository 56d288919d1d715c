// Which configurations can be interleaved. A worker holds the buffers of one at a time, so they
// need more memory together than alone only if they have different workers.
#pragma once

#include "engine/execution.hpp"

namespace cldyno {

using Group = std::vector<Execution*>;

// Returns the executions that are alive, in groups whose workers fit in memory side by side.
std::vector<Group> group_by_memory(std::vector<Execution>& executions, double host_bytes);

}  // namespace cldyno
