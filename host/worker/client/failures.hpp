// Messages about a worker that died or hung, based on the phase that it was in.
#pragma once

#include "model/job.hpp"
#include "worker/heartbeat.hpp"

namespace cldyno {

// `status` is from waitpid.
std::string describe_death(int status, WorkerPhase phase, const Job& job);
std::string describe_timeout(const Heartbeat& last, const Job& job);

}  // namespace cldyno
