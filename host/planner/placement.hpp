// Which part of a device a plan runs on, and with what kind of buffers and queue.
#pragma once

#include "planner/configuration.hpp"

namespace cldyno {

Placement placement_of(const Configuration& configuration);

// Throws an Error that names what the device lacks.
void check_placement(const Device& device, const Placement& placement);

// Returns the compute units or threads that the configuration asks for. For a NUMA partition only
// the driver knows, so this counts the whole device.
std::int64_t units_of(const Configuration& configuration);

// Returns how much other memory must be read to empty the device's caches.
std::int64_t eviction_bytes(const Device& device);

}  // namespace cldyno
