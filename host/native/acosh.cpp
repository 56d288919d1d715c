// y = acosh(x).
#include <cmath>

#include "base/parallel.hpp"
#include "native/registry.hpp"
#include "native/streaming.hpp"

namespace cldyno {

Function acosh_kernel() {
  return {"acosh", {reads("x", "float"), writes("y", "float"), takes("n")}, [](const Call& call) {
            const auto* x = call.buffer<float>("x");
            auto* y = call.buffer<float>("y");
            stream(call.integer("n"), 16, [=](std::int64_t begin, std::int64_t end) {
              for (std::int64_t i = begin; i < end; ++i) y[i] = std::acosh(x[i]);
            });
          }};
}

// In long double, so that it can tell a fraction of a double's last place too.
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
