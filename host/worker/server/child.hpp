// The worker's side: answer queries until the parent goes.
#pragma once

namespace cldyno {

// Returns only if this process was not started as a worker, and so lacks its descriptors.
void serve_parent();

}  // namespace cldyno
