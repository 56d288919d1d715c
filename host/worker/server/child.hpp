// The worker's side: answering queries until the parent exits.
#pragma once

namespace cldyno {

// Serves queries, and then exits. It returns only if this process was not started as a worker, and
// so lacks the descriptors.
void serve_parent();

}  // namespace cldyno
