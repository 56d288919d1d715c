// The Team of the processes that one `mpirun` or `srun` started.
#pragma once

#include <memory>

#include "model/team.hpp"

namespace cldyno {

// Returns a team of one process, unless the environment shows that several ranks were started.
std::unique_ptr<Team> join_team(std::vector<std::string>& notices);

}  // namespace cldyno
