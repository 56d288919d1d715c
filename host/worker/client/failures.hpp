// Messages about a worker that died or hung, based on the phase that it was in.
#pragma once

#include "model/plan.hpp"
#include "worker/heartbeat.hpp"

namespace cldyno {

// `status` is from waitpid.
std::string describe_death(int status, const std::string& phase, const Plan& plan);
std::string describe_timeout(const Heartbeat& last, const Plan& plan);

}  // namespace cldyno
