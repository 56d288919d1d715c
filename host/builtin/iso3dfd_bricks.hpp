// Updates the wave stencil on grids that are folded into bricks of 4 rows by 4 planes at one x.
//
// A brick is one cache line, and a vector is one, two or all four of its planes. Neighbours along x
// are then aligned vectors of the same stream, and the others are one shuffle of two bricks away.
// So a tile of 2 x 2 bricks reads 28 long streams, where the same points in rows would need 448.
#pragma once

#include <algorithm>

#include "builtin/iso3dfd.hpp"

namespace cldyno::bricks {

using Index = std::int64_t;

constexpr int side = 4;
constexpr int floats = side * side;

// Calls body(0), ... body(Count - 1), with each index a compile-time constant.
template <int Count, class Body>
void unrolled(const Body& body) {
  [&]<int... I>(std::integer_sequence<int, I...>) { (body(std::integral_constant<int, I>{}), ...); }
  (std::make_integer_sequence<int, Count>{});
}

// Hides a pointer's origin from the optimiser, which would otherwise keep a pointer for each stream
// from one x to the next, and spill them.
inline const float* opaque(const float* pointer) {
  asm volatile("" : "+r"(pointer));
  return pointer;
}

// A tile has more streams than the hardware's prefetchers follow into L1.
inline void prefetch_after(const float* brick) {
  __builtin_prefetch(brick + Index{3} * floats);
  asm volatile("");  // or else g++ finds that the caller has no effect, and drops the call
}

// A Tile is `Side` x `Side` bricks, whose sums stay in registers while their neighbours stream
// past.
//
// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the attributes of Vector
template <class Width, int Side>
class Tile {
 public:
  explicit Tile(const Stencil& stencil)
      : stride_y_(stencil.stride_y),
        stride_z_(stencil.stride_z),
        to_next_(stencil.next - stencil.prev),
        to_vel_(stencil.vel - stencil.prev) {
    unrolled<radius + 1>([&](auto r) { coeff_[r] = Width::broadcast(stencil.coeff[r]); });
  }

  // Updates `width` tiles from `prev` on. A single brick may overhang the grid, and then changes
  // only its first `rows` and `planes`.
  void update(const float* prev, Index width, int rows = side, int planes = side) const {
    for (const float* end = prev + width * floats; prev < end; prev += floats) {
      Work work;
      unrolled<Side>([&](auto k) {
        unrolled<Side>([&](auto j) {
          work.bricks[k][j] = opaque(prev + j * stride_y_ + k * stride_z_);
          prefetch_after(work.bricks[k][j] + radius * floats);
        });
      });
      along_x(work);
      unrolled<layers>([&](auto k) { along_y<k>(work); });
      unrolled<Side>([&](auto j) { along_z<j>(work); });
      finish(work, rows, planes);
    }
  }

 private:
  using Vector = typename Width::Floats;
  static constexpr int radius = Stencil::radius;
  static constexpr int depth = Width::count / side;  // planes in a vector
  static constexpr int layers = Side * side / depth;
  static constexpr int reach = radius / side;  // in bricks
  static constexpr int column = Side + 2 * reach;
  // Distances that share their shuffles follow each other.
  static constexpr std::array distances{4, 8, 2, 6, 1, 3, 5, 7};

  struct Work {
    const float* bricks[Side][Side];
    Vector sums[layers][Side];

    [[nodiscard]] const float* centre(int k, int j) const {
      return bricks[k * depth / side][j] + k * depth % side * side;
    }
    void add(int k, int j, Vector weight, Vector a, Vector b) {
      sums[k][j] = Width::here(sums[k][j] + weight * (a + b));
    }
  };

  // Only with 32 registers is there room to keep the weights in them.
  [[nodiscard]] Vector weight(int r) const {
    if constexpr (Width::count == floats) return coeff_[r];
    return Width::reload(coeff_[r]);
  }

  void along_x(Work& work) const {
    unrolled<radius + 1>([&](auto r) {
      const Vector w = weight(r);
      unrolled<layers * Side>([&](auto i) {
        const float* p = work.centre(i / Side, i % Side);
        if constexpr (r == 0) {
          work.sums[i / Side][i % Side] = Width::here(w * Width::load(p));
        } else {
          work.add(i / Side, i % Side, w, Width::load(p - r * floats), Width::load(p + r * floats));
        }
      });
    });
  }

  // Adds the neighbours along y or z to `Count` sums that are `Step` points apart on that axis.
  // from(p) gives the vector that starts p points after the first neighbour of the first sum.
  template <int Count, int Step, class From, class Add>
  void add_neighbours(const From& from, const Add& add) const {
    unrolled<radius>([&](auto i) {
      constexpr int r = distances[i];
      const Vector w = weight(r);
      unrolled<Count>([&](auto n) {
        add(n, w, from(std::integral_constant<int, radius + Step * n - r>{}),
            from(std::integral_constant<int, radius + Step * n + r>{}));
      });
    });
  }

  template <int K>
  void along_y(Work& work) const {
    Vector line[column];
    const float* p = work.centre(K, 0) - reach * stride_y_;
    unrolled<column>([&](auto i) {
      p = opaque(p);
      line[i] = Width::load_here(p);
      if (K * depth % side == 0 && (i < reach || i >= reach + Side)) prefetch_after(p);
      p += stride_y_;
    });
    const auto from_row = [&]<int Y>(std::integral_constant<int, Y>) {
      return Width::template window<side, Y % side>(line[Y / side], line[(Y + side - 1) / side]);
    };
    add_neighbours<Side, side>(
        from_row, [&](int j, Vector w, Vector a, Vector b) { work.add(K, j, w, a, b); });
  }

  template <int J>
  void along_z(Work& work) const {
    const float* bricks[column];
    const float* p = work.centre(0, J) - reach * stride_z_;
    unrolled<column>([&](auto i) {
      bricks[i] = p = opaque(p);
      if (i < reach || i >= reach + Side) prefetch_after(p);
      p += stride_z_;
    });
    // Planes of one brick are adjacent in memory, so only a vector that spans two is shuffled. Each
    // vector is made when it is first needed.
    constexpr auto planes = std::size_t{column} * side;
    Vector vectors[planes];
    std::array<bool, planes> made{};
    const auto loaded = [&](std::size_t z) {
      if (!std::exchange(made[z], true))
        vectors[z] = Width::load(bricks[z / side] + z % side * side);
      return vectors[z];
    };
    const auto from_plane = [&]<int Z>(std::integral_constant<int, Z>) {
      constexpr int shift = Z % depth;
      if constexpr (Z % side + depth <= side) {
        return loaded(Z);
      } else {
        return Width::template window<Width::count, shift * side>(loaded(Z - shift),
                                                                  loaded(Z - shift + depth));
      }
    };
    add_neighbours<layers, depth>(
        from_plane, [&](int k, Vector w, Vector a, Vector b) { work.add(k, J, w, a, b); });
  }

  void finish(const Work& work, int rows, int planes) const {
    unrolled<layers * Side>([&](auto i) {
      constexpr int k = i / Side;
      const float* prev = work.centre(k, i % Side);
      float* next = const_cast<float*>(prev) + to_next_;
      if (k * depth % side == 0) {
        prefetch_after(next);
        prefetch_after(prev + to_vel_);
      }
      const Vector older = Width::load(next);
      const Vector newer =
          2 * Width::load_here(prev) - older + Width::load(prev + to_vel_) * work.sums[k][i % Side];
      Width::store(next, Side > 1 ? newer : Width::corner(newer, older, rows, planes - k * depth));
    });
  }

  Vector coeff_[radius + 1];
  Index stride_y_, stride_z_, to_next_, to_vel_;
};
// NOLINTEND(modernize-avoid-c-arrays)

// A Block starts at a brick, and ends at one or at the edge of the grid.
struct Block {
  Index x, y, z, x_end, y_end, z_end;
};

template <class Width>
void update_block(const Stencil& stencil, const Block& block, bool backwards) {
  constexpr Index tile = Index{2} * side;
  const Index width = block.x_end - block.x;
  const auto start = [&](Index y, Index z) {
    return stencil.prev + stencil.offset(block.x * floats, y / side, z / side);
  };
  const Index tiles_y = (block.y_end - block.y + tile - 1) / tile;
  const Index tiles = tiles_y * ((block.z_end - block.z + tile - 1) / tile);
  for (Index done = 0; done < tiles; ++done) {
    const Index number = backwards ? tiles - 1 - done : done;
    const Index y = block.y + number % tiles_y * tile;
    const Index z = block.z + number / tiles_y * tile;
    const int rows = static_cast<int>(std::min(tile, block.y_end - y));
    const int planes = static_cast<int>(std::min(tile, block.z_end - z));
    if (rows == tile && planes == tile) {
      Tile<Width, 2>(stencil).update(start(y, z), width);
      continue;
    }
    for (int k = 0; k < planes; k += side) {
      for (int j = 0; j < rows; j += side)
        Tile<Width, 1>(stencil).update(start(y + j, z + k), width, rows - j, planes - k);
    }
  }
}

}  // namespace cldyno::bricks
