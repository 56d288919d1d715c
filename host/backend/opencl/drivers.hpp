// Diagnosing why an installed driver offers no device.
#pragma once

#include <string>
#include <vector>

#include "model/device.hpp"

namespace cldyno {

// Returns a notice, with its remedy, for each driver that does not load or that the ICD loader
// cannot find.
std::vector<std::string> diagnose_drivers(const std::vector<Device>& found);

}  // namespace cldyno
