// `tune`: search a kernel's parameters, alone or as one of a team of MPI ranks.
#pragma once

#include <memory>

#include "engine/expand/experiment.hpp"
#include "features/tune/builders.hpp"
#include "features/tune/tune_options.hpp"
#include "model/team.hpp"

namespace cldyno {

// The defines with several values are searched, at each size that the bindings sweep. Every rank
// gets the whole report, with the searches of its own device first.
Report run_tuning(Session& session, Experiment experiment, const TuneOptions& options,
                  const RunnerFactory& make_runner, Team& team);

// Returns a team of one process, unless the environment shows that several ranks were started.
std::unique_ptr<Team> join_team(std::vector<std::string>& notices);

}  // namespace cldyno
