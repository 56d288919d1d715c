// a += b * c: the memory traffic of a stencil step, with almost none of its arithmetic.
#include "builtin/registry.hpp"
#include "builtin/streaming.hpp"
#include "support/parallel.hpp"

namespace cldyno {

template <class M>
static void triad_step(const Call& call) {
  auto* a = call.buffer<float>("a");
  const auto* b = call.buffer<float>("b");
  const auto* c = call.buffer<float>("c");
  stream<M>(call.integer("n"), 16, [=](std::int64_t begin, std::int64_t end) {
#pragma omp simd
    for (std::int64_t i = begin; i < end; ++i)
      M::store(a + i, M::load(a + i) + M::load(b + i) * M::load(c + i));
  });
}

Function triad_kernel() {
  return {"triad",
          {writes("a", "float"), reads("b", "float"), reads("c", "float"), takes("n")},
          triad_step<Direct>,
          triad_step<Traced>};
}

Function triad_reference() {
  return {"triad",
          {writes("a", "double"), reads("b", "float"), reads("c", "float")},
          [](const Call& call) {
            auto* a = call.buffer<double>("a");
            const auto* b = call.buffer<float>("b");
            const auto* c = call.buffer<float>("c");
            parallel_for(call.common_shape({"a", "b", "c"}, 1)[0], 1 << 16,
                         [=](auto begin, auto end) {
                           for (auto i = begin; i < end; ++i) a[i] += double{b[i]} * c[i];
                         });
          }};
}

}  // namespace cldyno
