// The team of an `mpirun`.
#pragma once

#include <memory>

#include "model/team.hpp"

namespace cldyno {

// A team of one, unless the environment shows that several ranks were started.
std::unique_ptr<Team> join_team();

}  // namespace cldyno
