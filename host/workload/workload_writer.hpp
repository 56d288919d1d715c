// Writing a workload file.
#pragma once

#include "model/workload.hpp"

namespace cldyno {

// Returns the text of a file at `path`, to which all paths are made relative. The workload must not
// be open. Its presets and its `fastest` table are left out.
std::string workload_text(const Workload& workload, const std::string& path);

}  // namespace cldyno
