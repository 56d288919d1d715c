// Putting the hooks into a driver's dispatch table. Every call of every loader goes through that
// table, so no handle is wrapped, and the loader finds the same platforms in the same order.
#pragma once

#include "recorder/driver_call.hpp"

namespace cldyno::recorder {

using PlatformLister = cl_int(CL_API_CALL*)(cl_uint, cl_platform_id*, cl_uint*);

// Attaches to each of the platforms that is not attached yet.
void attach_platforms(PlatformLister list);

}  // namespace cldyno::recorder
