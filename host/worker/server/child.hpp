// The worker's side: answer queries until the parent goes.
#pragma once

namespace cldyno {

// Returns only if the arguments are not those of a worker.
void serve_if_worker(int argc, char** argv);

}  // namespace cldyno
