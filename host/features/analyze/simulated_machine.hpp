// The machine that `analyze` simulates for a row.
#pragma once

#include "engine/expansion.hpp"

namespace cldyno {

// From "L2=512K,L3=4M": the size of one instance of each. A size of 0 removes a level.
std::map<std::string, std::int64_t> parse_caches(const std::string& text);

// Sets the analysis's machine, order and occupancy. Its `code` is known already, if it can be.
void choose_machine(const Row& row, const std::map<std::string, std::int64_t>& sizes,
                    Analysis& analysis);

}  // namespace cldyno
