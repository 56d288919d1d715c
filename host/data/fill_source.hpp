// A buffer's fill, compiled into a function that gives its values a short run at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "model/plan.hpp"

namespace cldyno {

// A run is short enough for the intermediate values of an expression to stay in L1.
constexpr std::int64_t longest_run = 256;

// A Source writes run.count values of one lane. They depend on the position alone, so any thread
// can compute any part, and the same part again. Integers are carried as doubles, exactly up to
// 2^53.
using Source = std::function<void(const Run& run, std::int64_t lane, double* values)>;

Source compile_fill(const std::vector<Buffer>& buffers, const Buffer& buffer);

// Fills `values` with numbers in [0, 1), from position `first` of the sequence on. Each has 31
// random bits, or 53 if `fine`.
void uniform(std::uint64_t seed, std::int64_t first, bool fine, std::span<double> values);

}  // namespace cldyno
