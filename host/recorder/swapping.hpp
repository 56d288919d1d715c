// What becomes of a launch whose kernel has replacements: it is replaced, checked, or left alone.
#pragma once

#include "recorder/check_commands.hpp"

namespace cldyno::recorder {

// If this returns Swap::replaced, it has enqueued the replacement with `event`, and has set the
// launch's geometry to the one used. Otherwise the application's own kernel is still to be
// enqueued, after whatever this has added to the chain.
Swap swap_launch(Call& call, CommandChain& chain, Launch& launch, std::uint64_t number,
                 cl_event* event);

}  // namespace cldyno::recorder
