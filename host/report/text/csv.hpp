// Reports as CSV, a line a result.
#pragma once

#include <string>

#include "model/report.hpp"

namespace cldyno {

std::string render_csv(const Report& report);

}  // namespace cldyno
