// What the OpenMP variants of the wave stencil have in common.
#pragma once

#include <array>
#include <cstdint>

#include "builtin/function.hpp"
#include "builtin/memory.hpp"

namespace cldyno {

struct Stencil : Strides {
  static constexpr int radius = 8;

  explicit Stencil(const Call& call);
  // The workload's variables describe rows, so a kernel with a fold gives its own strides.
  Stencil(const Call& call, const Strides& strides);

  // The three pointers address the first point of the interior.
  float* next;
  const float* prev;
  const float* vel;
  std::array<float, radius + 1> coeff{};
  std::int64_t nx, ny, nz;

  [[nodiscard]] std::int64_t offset(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return x + y * stride_y + z * stride_z;
  }

  template <class M>
  void update(std::int64_t at) const {
    M::next_point();
    const float* p = prev + at;
    const auto centre = M::load(p);
    auto sum = coeff[0] * centre;
#pragma GCC unroll 8
    for (int r = 1; r <= radius; ++r) {
      const auto along_x = M::load(p + r) + M::load(p - r);
      const auto along_y = M::load(p + r * stride_y) + M::load(p - r * stride_y);
      const auto along_z = M::load(p + r * stride_z) + M::load(p - r * stride_z);
      sum += coeff[static_cast<std::size_t>(r)] * (along_x + along_y + along_z);
    }
    M::store(next + at, 2 * centre - M::load(next + at) + M::load(vel + at) * sum);
  }
};

void iso3dfd_tuned(const Call& call);
void trace_iso3dfd_tuned(const Call& call);

}  // namespace cldyno
