// The reference of the workload `blur`, in double precision.
#include <cmath>
#include <numeric>

#include "builtin/registry.hpp"
#include "support/parallel.hpp"

namespace cldyno {
namespace {

void blur_image(const Call& call) {
  const Shape shape = call.common_shape({"src", "dst"}, 3);
  const std::int64_t height = shape[0];
  const std::int64_t width = shape[1];
  const std::int64_t lanes = shape[2];
  const std::int64_t taps = call.common_shape({"weights"}, 1).front();
  const auto* src = call.buffer<std::uint8_t>("src");
  auto* dst = call.buffer<std::uint8_t>("dst");
  const auto* weights = call.buffer<double>("weights");
  const double total = std::accumulate(weights, weights + taps, 0.0);
  const auto tap_at = [&](std::int64_t centre, std::int64_t tap, std::int64_t size) {
    return std::clamp<std::int64_t>(centre + tap - taps / 2, 0, size - 1);
  };
  parallel_for(height, 16, [&](std::int64_t begin, std::int64_t end) {
    std::vector<double> storage(static_cast<std::size_t>(width * lanes));
    double* along_y = storage.data();
    for (std::int64_t y = begin; y < end; ++y) {
      std::ranges::fill(storage, 0);
      for (std::int64_t tap = 0; tap < taps; ++tap) {
        const std::uint8_t* row = src + tap_at(y, tap, height) * width * lanes;
        for (std::int64_t i = 0; i < width * lanes; ++i) along_y[i] += weights[tap] * row[i];
      }
      for (std::int64_t i = 0; i < width * lanes; ++i) {
        const auto [x, lane] = std::lldiv(i, lanes);
        double sum = 0;
        for (std::int64_t tap = 0; tap < taps; ++tap)
          sum += weights[tap] * along_y[tap_at(x, tap, width) * lanes + lane];
        dst[y * width * lanes + i] =
            static_cast<std::uint8_t>(std::clamp(std::lround(sum / (total * total)), 0L, 255L));
      }
    }
  });
}

}  // namespace

Function blur_reference() {
  return {"blur",
          {reads("src", "uchar"), reads("weights", "double"), writes("dst", "uchar")},
          blur_image};
}

}  // namespace cldyno
