// Where the time of a command went.
#pragma once

#include "model/report.hpp"

namespace cldyno {

std::vector<Phase> summed_phases(const Report& report);

// The table breaks the wall-clock time down by phase, summed over the configurations.
std::string phases_table(const Report& report);

// This is that table if it was asked for, or if the user has waited long for other work than the
// kernels.
std::string phases_text(const Report& report);

}  // namespace cldyno
