// Random numbers by position, with no state: any thread can make any part of the sequence.
#pragma once

#include <cstdint>
#include <span>

namespace cldyno {

// Fills `values` with numbers in [0, 1), from position `first` of the sequence on. Each has 31
// random bits, or 53 if `fine`.
void uniform(std::uint64_t seed, std::int64_t first, bool fine, std::span<double> values);

}  // namespace cldyno
