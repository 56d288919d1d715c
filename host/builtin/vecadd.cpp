// sum = a + b on complex floats.
#include "builtin/registry.hpp"
#include "builtin/streaming.hpp"
#include "support/parallel.hpp"

namespace cldyno {

template <class M>
static void vecadd_step(const Call& call) {
  const auto* a = call.buffer<float>("a");
  const auto* b = call.buffer<float>("b");
  auto* sum = call.buffer<float>("sum");
  stream<M>(2 * call.integer("n"), 16, [=](std::int64_t begin, std::int64_t end) {
#pragma omp simd
    for (std::int64_t i = begin; i < end; ++i) M::store(sum + i, M::load(a + i) + M::load(b + i));
  });
}

Function vecadd_kernel() {
  return {"vecadd",
          {reads("a", "float2"), reads("b", "float2"), writes("sum", "float2"), takes("n")},
          vecadd_step<Direct>,
          vecadd_step<Traced>};
}

// Addition is correctly rounded, so more precision would give the same floats.
Function vecadd_reference() {
  return {"vecadd",
          {reads("a", "float2"), reads("b", "float2"), writes("sum", "float2")},
          [](const Call& call) {
            const auto* a = call.buffer<float>("a");
            const auto* b = call.buffer<float>("b");
            auto* sum = call.buffer<float>("sum");
            parallel_for(count_of(call.common_shape({"a", "b", "sum"}, 2)), 1 << 16,
                         [=](auto begin, auto end) {
                           std::transform(a + begin, a + end, b + begin, sum + begin, std::plus{});
                         });
          }};
}

}  // namespace cldyno
