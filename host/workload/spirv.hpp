// Reading the kernels' signatures out of a SPIR-V module. Drivers don't tell them.
#pragma once

#include "model/program.hpp"

namespace cldyno {

bool is_spirv(std::string_view bytes);

// Names are there if the module has kept them. SPIR-V does not say which integers are unsigned.
Signature signature_in_spirv(std::string_view bytes);

}  // namespace cldyno
