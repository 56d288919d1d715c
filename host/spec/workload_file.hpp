// Reading a workload.toml.
#pragma once

#include <string>

#include "model/workload.hpp"

namespace cldyno {

Workload load_workload(const std::string& path);

}  // namespace cldyno
