// Reports as CSV, with one line per result.
#pragma once

#include <string>

#include "model/report.hpp"

namespace cldyno {

std::string render_csv(const Report& report);

}  // namespace cldyno
