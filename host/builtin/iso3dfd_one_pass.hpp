// Updates a block of the wave stencil with all three axes in one pass.
//
// With 32 vector registers, the sums of 4 rows by 2 planes stay in registers while their neighbours
// stream past. The loads and stores of partial sums then go, and memory is busy at an even rate.
// That pays if the planes in use fit L2. They are over a hundred short streams, too many for the
// hardware's prefetchers, so each load also prefetches its row's next cache line.
#pragma once

#include <array>

#include "builtin/iso3dfd.hpp"
#include "builtin/iso3dfd_blocks.hpp"

namespace cldyno::blocks {

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the attributes of Vector
template <class Width>
class OnePassUpdater {
 public:
  OnePassUpdater(const Stencil& stencil, const Block& block)
      : stencil_(stencil), block_(block), height_(block.y_end - block.y) {
    unrolled<radius + 1>([&](auto r) { coeff_[r] = Width::broadcast(stencil.coeff[r]); });
  }

  void update() {
    Index z = block_.z;
    for (; z + 2 <= block_.z_end; z += 2) update_slab<2>(z);
    if (z < block_.z_end) update_slab<1>(z);
  }

 private:
  static constexpr int lanes = Width::count;
  static constexpr int radius = Stencil::radius;
  static constexpr int tile_rows = 4;
  using Vector = typename Width::Floats;

  // A Sweep goes through a block's rows in the order of memory, in which DRAM is fastest.
  struct Sweep {
    Index row, x = 0;
  };

  Index advance(Sweep& sweep) const {
    const Index at = sweep.row + sweep.x;
    sweep.x += lanes;
    if (sweep.x >= block_.width) sweep = {sweep.row + stencil_.stride_y};
    return at;
  }

  template <int Planes>
  void update_slab(Index z) {
    halo_ = {stencil_.offset(block_.x, block_.y - radius, z + Planes)};
    halo_credit_ = 0;
    Index y = block_.y;
    for (; y + tile_rows <= block_.y_end; y += tile_rows) update_rows<tile_rows, Planes>(y, z);
    for (; y < block_.y_end; ++y) update_rows<1, Planes>(y, z);
  }

  // Each tile prefetches as much as it uses: prev for the next slab, and the others for the next
  // rows.
  template <int Rows, int Planes>
  void update_rows(Index y, Index z) {
    const Index at = stencil_.offset(block_.x, y, z);
    const Index stride = stencil_.stride_z;
    const Index following = y + Rows < block_.y_end ? stencil_.offset(0, Rows, 0)
                                                    : stencil_.offset(0, block_.y - y, Planes);
    const Index lower_halo = stencil_.offset(0, radius + height_, 0);
    Sweep sweep{at};
    for (Index x = 0; x < block_.width; x += lanes) {
      std::array<Index, Rows> lines{};
      unrolled<Rows>([&](auto j) { lines[j] = advance(sweep); });
      const auto prefetch_lines = [&](auto fetch, const float* base) {
        unrolled<Planes>(
            [&](auto k) { unrolled<Rows>([&](auto j) { fetch(base + k * stride + lines[j]); }); });
      };
      prefetch_lines(prefetch<2>, stencil_.prev + (Planes + radius) * stride);
      for (halo_credit_ += Index{Rows} * radius; halo_credit_ >= height_; halo_credit_ -= height_) {
        const float* upper = stencil_.prev + advance(halo_);
        unrolled<Planes>([&](auto k) {
          prefetch<2>(upper + k * stride);
          prefetch<2>(upper + k * stride + lower_halo);
        });
      }
      Vector sums[Planes][Rows];
      start_along_x(stencil_.prev + at + x, sums);
      prefetch_lines(prefetch<1>, stencil_.next + following);
      add_along_y(stencil_.prev + at + x, sums);
      prefetch_lines(prefetch<1>, stencil_.vel + following);
      add_along_z(stencil_.prev + at + x, sums);
      store(at + x, sums, block_.width - x);
    }
  }

  template <int Rows, int Planes>
  void start_along_x(const float* first, Vector (&sums)[Planes][Rows]) const {
    unrolled<Planes>([&](auto k) {
      const float* p = first;
      step_by(p, k * stencil_.stride_z);
      unrolled<Rows>([&](auto j) {
        sums[k][j] = coeff_[0] * Width::load(p);
        unrolled<radius>([&](auto ring) {
          constexpr int r = ring + 1;
          sums[k][j] += coeff_[r] *
                        (Width::template load_shifted<-r>(p) + Width::template load_shifted<r>(p));
        });
        p += stencil_.stride_y;
      });
    });
  }

  // Adds a value to a sum if it lies within the radius of that sum's point.
  template <int Distance>
  void add_neighbour(Vector& sum, const Vector& value) const {
    constexpr int r = Distance < 0 ? -Distance : Distance;
    if constexpr (r >= 1 && r <= radius) sum += coeff_[r] * value;
  }

  template <int Rows, int Planes>
  void add_along_y(const float* first, Vector (&sums)[Planes][Rows]) const {
    unrolled<Planes>([&](auto k) {
      const float* p = first;
      step_by(p, stencil_.offset(0, -radius, k));
      unrolled<Rows + 2 * radius>([&](auto i) {
        // The tile's own rows are read one vector ahead, for the neighbours along x.
        constexpr bool is_own = i >= radius && i < radius + Rows;
        prefetch(p + Index{is_own ? 2 : 1} * line_floats);
        const Vector value = Width::load_here(p);
        step_by(p, stencil_.stride_y);
        unrolled<Rows>([&](auto j) { add_neighbour<i - radius - j>(sums[k][j], value); });
      });
    });
  }

  template <int Rows, int Planes>
  void add_along_z(const float* p, Vector (&sums)[Planes][Rows]) const {
    step_by(p, -radius * stencil_.stride_z);
    unrolled<Planes + 2 * radius>([&](auto i) {
      unrolled<Rows>([&](auto j) {
        const float* row = p + j * stencil_.stride_y;
        if constexpr (i < radius || i >= radius + Planes) prefetch(row + line_floats);
        const Vector value = Width::load_here(row);
        unrolled<Planes>([&](auto k) { add_neighbour<i - radius - k>(sums[k][j], value); });
      });
      step_by(p, stencil_.stride_z);
    });
  }

  template <int Rows, int Planes>
  void store(Index first, const Vector (&sums)[Planes][Rows], Index count) const {
    unrolled<Planes>([&](auto k) {
      unrolled<Rows>([&](auto j) {
        const Index at = first + stencil_.offset(0, j, k);
        const Vector moved = 2 * Width::load(stencil_.prev + at) - Width::load(stencil_.next + at);
        Width::store(stencil_.next + at, moved + Width::load(stencil_.vel + at) * sums[k][j],
                     count);
      });
    });
  }

  Vector coeff_[radius + 1];
  Stencil stencil_;
  Block block_;
  Index height_;
  // The halo's rows are prefetched at the pace at which the block's rows are updated.
  Sweep halo_{};
  Index halo_credit_ = 0;
};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace cldyno::blocks
