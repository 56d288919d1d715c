// What the two ways of updating a cache block of the tuned stencil have in common.
#pragma once

#include <cstdint>
#include <utility>

namespace cldyno::blocks {

using Index = std::int64_t;

constexpr int line_floats = 16;

// Calls body(0), ... body(Count - 1), with each index a compile-time constant.
template <int Count, class Body>
void unrolled(const Body& body) {
  [&]<int... I>(std::integer_sequence<int, I...>) { (body(std::integral_constant<int, I>{}), ...); }
  (std::make_integer_sequence<int, Count>{});
}

// Advances a pointer, and hides its origin from the optimiser. The compiler would otherwise give
// each of a window's 20 rows a pointer of its own, and spill them.
inline void step_by(const float*& pointer, Index stride) {
  pointer += stride;
  asm volatile("" : "+r"(pointer));
}

// Prefetches into L1 or L2. The non-temporal hint is as good on AMD, and 30% slower on Intel.
template <int Level = 1>
void prefetch(const float* address) {
  __builtin_prefetch(address, 0, 4 - Level);
  asm volatile("");  // or else g++ finds that the caller has no effect, and drops the call
}

struct Block {
  Index x, y, z, width, y_end, z_end;
};

}  // namespace cldyno::blocks
