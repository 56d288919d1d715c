// Which rows can be interleaved. A worker holds one row's buffers at a time, so rows need more
// memory together than alone only if they have different workers.
#pragma once

#include <vector>

#include "engine/expansion.hpp"

namespace cldyno {

using Group = std::vector<Row*>;

// The living rows, in groups whose workers fit in memory side by side.
std::vector<Group> group_rows(std::vector<Row>& rows, double host_bytes);

}  // namespace cldyno
