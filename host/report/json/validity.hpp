// Checks of what the renderers assume about a report, which an edited or damaged file may violate.
#pragma once

#include "model/report.hpp"

namespace cldyno {

void check_report(const Report& report);

}  // namespace cldyno
