// Which part of a device a plan runs on, and with what kind of buffers and queue.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

// Also writes the choices into the row's description.
Placement describe_placement(const Configuration& setup, Result& result);
// What the device lacks is an Error that says so.
void check_placement(const Device& device, const Placement& placement);

}  // namespace cldyno
