// Starting a worker's process, with the environment that it should have.
#pragma once

#include <sys/types.h>

#include "model/runner.hpp"
#include "support/files.hpp"

namespace cldyno {

// The job tells the kind of device, and may name a cache folder or a launcher. Sets errno and
// returns 0 on failure.
pid_t spawn_worker(const Job& job, const Descriptor& channel, const Descriptor& heartbeat);

}  // namespace cldyno
