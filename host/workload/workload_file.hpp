// Reading and writing a workload.toml.
#pragma once

#include <string>

#include "model/workload.hpp"

namespace cldyno {

// Where a built-in name or a file can stand, a name with a slash or a dot is a file.
inline bool is_path(const std::string& name) {
  return name.find_first_of("/.") != std::string::npos;
}

Workload parse_workload(std::string_view text, const std::string& path);
Workload load_workload(const std::string& path);

// Returns the text of a file at `path`, to which all paths are made relative. The workload must not
// be open. Its presets and its `fastest` table are left out.
std::string workload_text(const Workload& workload, const std::string& path);

}  // namespace cldyno
