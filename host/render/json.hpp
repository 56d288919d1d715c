// Reports as JSON. docs/results.md is the schema; a field is never renamed or removed.
#pragma once

#include <string>

#include "model/compilation.hpp"
#include "model/report.hpp"

namespace cldyno {

std::string render_json(const Report& report);
std::string render_json(const Inventory& inventory);
std::string render_json(const Compilation& compilation);

}  // namespace cldyno
