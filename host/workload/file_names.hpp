// A workload file names other files relative to its own folder.
#pragma once

#include <filesystem>

#include "expr/value.hpp"

namespace cldyno {

// Returns a value that was read in `folder`, with its file, if it is one, as this process names it.
Value anchored(const Value& value, const std::filesystem::path& folder);

// These return a path or a value as a workload file in `folder` names it. They throw for a name
// that TOML cannot hold.
std::string name_in_workload(const std::filesystem::path& folder, const std::string& path);
Value relative_to(const std::filesystem::path& folder, const Value& value);

// Returns the path as a file in `folder` would name it.
std::string path_from(const std::filesystem::path& folder, const std::string& path);

}  // namespace cldyno
