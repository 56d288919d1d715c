// Precompiled files: cldyno's own .clb, and raw payloads from other tools. docs/precompiled.md has
// the format.
#pragma once

#include "model/workload.hpp"

namespace cldyno {

// Recognises precompiled code by its content, or else by its extension.
bool is_precompiled(std::string_view bytes, const std::string& path);

// A damaged file is an Error with the exit status `usage`.
Kernel parse_precompiled(std::string_view bytes, const std::string& path);

// Returns the bytes of a .clb file. The kernel must have its `precompiled`.
std::string wrap_precompiled(const Kernel& kernel, const std::string& path);

bool is_spirv(std::string_view bytes);

// Names are there if the module has kept them. SPIR-V does not say which integers are unsigned.
Signature signature_in_spirv(std::string_view bytes);

}  // namespace cldyno
