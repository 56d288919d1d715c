// What GPUs are like, as data. Nothing in this file calls OpenCL.
#pragma once

#include "model/device.hpp"

namespace cldyno {

// Sets a GPU's traits from the entry whose name is the longest start of `architecture`, such as
// "sm_90" or "gfx1030". Without caches, the device also gets those of the entry, as assumed.
void adopt_architecture(const std::string& architecture, Device& device);

}  // namespace cldyno
