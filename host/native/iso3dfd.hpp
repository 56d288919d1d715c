// What the OpenMP rungs of the wave stencil share.
#pragma once

#include <array>
#include <cstdint>

#include "native/function.hpp"

namespace cldyno {

struct Stencil {
  static constexpr int radius = 8;

  explicit Stencil(const Call& call);

  // The pointers are at the interior's first point.
  float* next;
  const float* prev;
  const float* vel;
  std::array<float, radius + 1> coeff{};
  std::int64_t nx, ny, nz, stride_y, stride_z;

  [[nodiscard]] std::int64_t offset(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return x + y * stride_y + z * stride_z;
  }

  void update(std::int64_t at) const {
    const float* p = prev + at;
    float sum = coeff[0] * p[0];
#pragma GCC unroll 8
    for (int r = 1; r <= radius; ++r) {
      sum += coeff[static_cast<std::size_t>(r)] *
             ((p[r] + p[-r]) + (p[r * stride_y] + p[-r * stride_y]) +
              (p[r * stride_z] + p[-r * stride_z]));
    }
    next[at] = 2 * p[0] - next[at] + vel[at] * sum;
  }
};

void iso3dfd_tuned(const Call& call);

}  // namespace cldyno
