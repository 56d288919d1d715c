// The order in which a warp runs the basic blocks that its work-items are waiting at.
#pragma once

#include "simulator/llvm_module.hpp"

namespace cldyno {

// Returns a rank for each block. A warp that always takes the lowest rank finishes a loop before it
// goes on, and both sides of a branch before their join, so its work-items meet again.
std::vector<std::uint32_t> block_ranks(const std::vector<BasicBlock>& blocks);

}  // namespace cldyno
