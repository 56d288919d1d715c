// What a kernel can change besides its arguments. A capture cannot hold that, and a check cannot
// compare it.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

struct SideEffects {
  std::vector<std::string> variables;  // the program's writable ones in the global address space
  bool prints = false;
};

SideEffects side_effects_of(const Execution& execution);

}  // namespace cldyno
