// The OpenCL back end's interface to the rest of the program.
#pragma once

#include <memory>

#include "model/executor.hpp"
#include "model/peaks.hpp"

namespace cldyno {

// Lists the OpenCL devices. A CPU device's caches are left empty, because drivers disagree on what
// they report.
Inventory opencl_devices();

std::unique_ptr<Executor> make_opencl_executor(const Placement& placement);

std::vector<std::string> known_card_names();

// Returns a card that --simulate-device can name, with ceilings from its data sheet. Throws if
// there is none of that name.
Peaks known_card(const std::string& name);

}  // namespace cldyno
