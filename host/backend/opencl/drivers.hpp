// Why a driver that is installed gives no device.
#pragma once

#include <string>
#include <vector>

#include "model/device.hpp"

namespace cldyno {

// A notice, with its remedy, for each driver that does not load or that the loader cannot find.
std::vector<std::string> diagnose_drivers(const std::vector<Device>& found);

}  // namespace cldyno
