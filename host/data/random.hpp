// Random numbers by position, with no state: any thread can make any part of the sequence.
#pragma once

#include <cstdint>
#include <span>

namespace cldyno {

// Numbers in [0, 1) from position `first` on, with 31 random bits each, or 53 if `fine`.
void uniform(std::uint64_t seed, std::int64_t first, bool fine, std::span<double> values);

}  // namespace cldyno
