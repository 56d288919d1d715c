// Cutting a problem into independent chunks, each a smaller problem of the same workload. Any
// conforming kernel can run one, since it sees only smaller buffers and a smaller size.
#pragma once

#include <functional>

#include "planner/prepared.hpp"

namespace cldyno {

// Returns the configuration of a chunk that has `size` elements along the split axis.
Configuration chunk_configuration(const Prepared& whole, std::int64_t size);

// Returns the chunks of an end-to-end run. On an in-order queue the whole problem is the only one.
// `plan_part` returns the bound plan for a given size along the split axis.
std::vector<Chunk> plan_chunks(const Configuration& configuration, const Plan& whole,
                               const std::function<Plan(std::int64_t size)>& plan_part);

}  // namespace cldyno
