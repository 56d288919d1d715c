// Precompiled files: cldyno's own .clb, and bare payloads from other tools. docs/precompiled.md has
// the format.
#pragma once

#include "model/workload.hpp"

namespace cldyno {

// By its content, or else by its extension.
bool is_precompiled(std::string_view bytes, const std::string& path);

// Damage is an Error with the exit status `usage`.
Kernel parse_precompiled(std::string_view bytes, const std::string& path);

// The bytes of a .clb file, for a kernel that has its `precompiled`.
std::string wrap_precompiled(const Kernel& kernel, const std::string& path);

}  // namespace cldyno
