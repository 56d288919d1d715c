// `tune`: search a kernel's parameters, alone or as one of a team.
#pragma once

#include "features/tune/builders.hpp"
#include "model/team.hpp"

namespace cldyno {

// Every member gets the whole report, with the search of its own device first.
Report run_tuning(Request request, const RunnerFactory& make_runner, Team& team,
                  const Observer& observer);

}  // namespace cldyno
