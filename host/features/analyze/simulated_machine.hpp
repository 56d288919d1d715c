// The machine that `analyze` simulates for a configuration.
#pragma once

#include "engine/execution.hpp"
#include "model/analysis.hpp"

namespace cldyno {

// The size in bytes of one instance of "L1", "L2" or "L3". A size of 0 removes the level.
using CacheSizes = std::map<std::string, std::int64_t>;

// Sets the analysis's machine, order and occupancy. Its `code` must be set already, if it is known.
void choose_machine(const Execution& execution, const CacheSizes& sizes, Analysis& analysis);

}  // namespace cldyno
