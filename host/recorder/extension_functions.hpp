// The functions that an application looks up. Their calls do not go through a dispatch table.
#pragma once

#include <string>

namespace cldyno::recorder {

// Returns what the application gets in place of the driver's function of that name.
void* looked_up(const std::string& name, void* function);

}  // namespace cldyno::recorder
