// Starting a worker's process, with the environment that it should have.
#pragma once

#include <sys/types.h>

#include "model/runner.hpp"
#include "support/files.hpp"

namespace cldyno {

// Starts a worker. The job gives the kind of device, and may name a cache folder or a launcher. On
// failure, it sets errno and returns 0.
pid_t spawn_worker(const Job& job, const Descriptor& channel, const Descriptor& heartbeat);

}  // namespace cldyno
