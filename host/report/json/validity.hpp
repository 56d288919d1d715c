// What renderers take for granted in a report, which an edited or damaged file may not have.
#pragma once

#include "model/report.hpp"

namespace cldyno {

void check_report(const Report& report);

}  // namespace cldyno
