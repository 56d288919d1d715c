// Cutting a problem into independent chunks, each a smaller problem of the same workload. Any
// conforming kernel can run one, since it sees only smaller buffers and a smaller size.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

// For a round trip. Without --queue out-of-order the one chunk is the whole problem.
void plan_chunks(const Workload& workload, const Configuration& setup,
                 const std::vector<Entry>& entries, Draft& draft);

}  // namespace cldyno
