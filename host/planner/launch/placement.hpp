// Which part of a device a plan runs on, with what kind of buffers and queue, and in which chunks.
#pragma once

#include <functional>

#include "planner/prepared.hpp"

namespace cldyno {

Placement placement_of(const Configuration& configuration);

// Throws an Error that names what the device lacks.
void check_placement(const Device& device, const Placement& placement);

// Returns the compute units or threads that the configuration asks for. For a NUMA partition only
// the driver knows, so this counts the whole device.
std::int64_t units_of(const Configuration& configuration);

// Returns how much other memory must be read to empty the device's caches.
std::int64_t eviction_bytes(const Device& device);

// A chunk is a smaller problem of the same workload. Any conforming kernel can run one, since it
// sees only smaller buffers and a smaller size. Returns the configuration of a chunk that has
// `size` elements along the split axis.
Configuration chunk_configuration(const Prepared& whole, std::int64_t size);

// Returns the chunks of an end-to-end run. On an in-order queue the whole problem is the only one.
// `plan_part` returns the bound plan for a given size along the split axis.
std::vector<Chunk> plan_chunks(const Configuration& configuration, const Plan& whole,
                               const std::function<Plan(std::int64_t size)>& plan_part);

}  // namespace cldyno
