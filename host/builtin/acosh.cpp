// y = acosh(x).
#include <cmath>

#include "builtin/registry.hpp"
#include "builtin/streaming.hpp"
#include "support/parallel.hpp"

namespace cldyno {

static Counted<1> acosh(Counted<1> /*x*/) { return Counted<1>::after(elementary_flops); }

template <class M>
static void acosh_step(const Call& call) {
  using std::acosh;
  const auto* x = call.buffer<float>("x");
  auto* y = call.buffer<float>("y");
  stream<M>(call.integer("n"), 16, [=](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) M::store(y + i, acosh(M::load(x + i)));
  });
}

Function acosh_kernel() {
  return {"acosh",
          {reads("x", "float"), writes("y", "float"), takes("n")},
          acosh_step<Direct>,
          acosh_step<Traced>};
}

// The reference uses long double, so that it can measure errors of a fraction of a double's ULP
// too.
Function acosh_reference() {
  return {"acosh", {reads("x", "double"), writes("y", "long double")}, [](const Call& call) {
            const auto* x = call.buffer<double>("x");
            auto* y = call.buffer<long double>("y");
            parallel_for(call.common_shape({"x", "y"}, 1)[0], 1 << 14, [=](auto begin, auto end) {
              for (auto i = begin; i < end; ++i) y[i] = std::acosh(static_cast<long double>(x[i]));
            });
          }};
}

}  // namespace cldyno
