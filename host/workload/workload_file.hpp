// Reading a workload.toml.
#pragma once

#include <string>

#include "model/workload.hpp"

namespace cldyno {

Workload parse_workload(std::string_view text, const std::string& path);
Workload load_workload(const std::string& path);

}  // namespace cldyno
