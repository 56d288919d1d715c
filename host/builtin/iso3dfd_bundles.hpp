// Updates a block of the wave stencil one axis at a time.
//
// The plain loop is limited by its 49 loads per point, most of which miss L1, and not by memory
// bandwidth. Four consecutive points along an axis share nearly all their neighbours on that axis:
// 20 loads serve the four. Sixteen vector registers hold such a window for one axis but not for
// three, so a bundle of rows is processed one axis at a time, with its partial sums in a scratch
// array.
//
// A bundle is 4 rows high and 4 planes deep. Where the planes in use come from L3, a deep bundle of
// 8 planes halves that traffic, but it needs an L2 of 1 MiB itself.
#pragma once

#include <algorithm>

#include "builtin/iso3dfd.hpp"
#include "builtin/iso3dfd_blocks.hpp"

namespace cldyno::blocks {

constexpr int bundle = 4;
constexpr int deepest = 2 * bundle;
constexpr int window_lead = 4 * line_floats;  // this hides the latency of L3

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the attributes of Vector
template <class Width>
class BundleUpdater {
 public:
  BundleUpdater(const Stencil& stencil, void* scratch)
      : stencil_(stencil), sums_(static_cast<Vector*>(scratch)) {
    for (std::size_t r = 0; r < stencil.coeff.size(); ++r)
      coeff_[r] = Width::broadcast(stencil.coeff[r]);
  }

  void update(const Block& block, bool deep) {
    width_ = block.width;
    vectors_ = (width_ + lanes - 1) / lanes;
    const Index depth = deep ? deepest : bundle;
    for (Index z = block.z, planes = 0; z < block.z_end; z += planes) {
      planes = std::max<Index>(1, std::min(depth, block.z_end - z) / bundle * bundle);
      for (Index y = block.y, rows = 0; y < block.y_end; y += rows) {
        rows = y + bundle <= block.y_end ? bundle : 1;
        update_bundle(block, y, z, rows, planes);
      }
    }
  }

 private:
  static constexpr int lanes = Width::count;
  static constexpr int radius = Stencil::radius;
  static constexpr int run = 8;  // vectors along x that share their loads
  using Vector = typename Width::Floats;

  void update_bundle(const Block& block, Index y, Index z, Index rows, Index planes) const {
    const Index at = stencil_.offset(block.x, y, z);
    // Each pass prefetches a part of the later data, so that memory is busy all the time.
    const Index following = y + rows < block.y_end ? stencil_.offset(0, rows, 0)
                                                   : stencil_.offset(0, block.y - y, planes);
    for (Index j = 0; j < rows; ++j) {
      const Index row = at + j * stencil_.stride_y;
      const Index ahead = j + 1 < rows ? stencil_.stride_y : at + following - row;
      planes == 1 ? along_z<1>(row, j, planes, ahead) : along_z<bundle>(row, j, planes, ahead);
    }
    for (Index k = 0; k < planes; ++k) {
      const Index plane = at + k * stencil_.stride_z;
      const Index ahead = k + 1 < planes ? stencil_.stride_z : at + following - plane;
      const bool at_top = k + 1 < planes ? y == block.y : y + rows == block.y_end;
      rows == 1 ? along_y<1>(plane, k, ahead, at_top) : along_y<bundle>(plane, k, ahead, at_top);
      for (Index j = 0; j < rows; ++j) along_x(plane + j * stencil_.stride_y, sums_of(j, k), ahead);
    }
  }

  [[nodiscard]] Vector coeff(int r) const { return Width::reload(coeff_[r]); }
  [[nodiscard]] Vector* sums_of(Index row, Index plane) const {
    return sums_ + (plane * bundle + row) * vectors_;
  }

  // Adds the neighbours along `stride` to the sums of `Count` points along it.
  template <int Count>
  void add_axis(const float* p, Index stride, Vector (&sums)[Count]) const {
    Vector line[Count + 2 * radius];
    const float* up = p;
    const float* down = p;
    unrolled<Count>([&](auto k) {
      line[radius + k] = Width::load_here(up);
      step_by(up, stride);
    });
    unrolled<radius>([&](auto ring) {
      constexpr int r = ring + 1;
      step_by(down, -stride);
      const Vector c = coeff(r);
      line[radius + Count - 1 + r] = Width::load_here(up);
      line[radius - r] = Width::load_here(down);
      step_by(up, stride);
      unrolled<Count>(
          [&](auto k) { sums[k] += c * (line[radius + k - r] + line[radius + k + r]); });
    });
  }

  // Prefetches four rows that are `stride` apart, when it is called once for each vector of a row.
  static void prefetch_rows(const float* first, Index stride, Index vector) {
    constexpr int lines = bundle * lanes / line_floats;
    const float* address = first + vector * lanes + vector * lines % bundle * stride;
    unrolled<lines>([&](auto i) { prefetch(address + i * stride); });
  }

  template <int Count>
  void along_z(Index at, Index row, Index planes, Index ahead) const {
    const Index stride = stencil_.stride_z;
    const Index vectors = vectors_;
    for (Index i = 0; i < vectors; ++i) {
      const float* p = stencil_.prev + at;
      const float* window = p + window_lead - radius * stride;
      for (Index k = 0; k < planes; k += Count, p += Count * stride, window += radius * stride) {
        prefetch_rows(p + ahead + radius * stride, stride, i);
        if (planes > bundle) {
          prefetch_rows(window, stride, i);
          prefetch_rows(window + bundle * stride, stride, i);
        }
        Vector column[Count] = {};
        add_axis(p + i * lanes, stride, column);
        Vector* sums = sums_of(row, k) + i;
        unrolled<Count>([&](auto n) { sums[n * bundle * vectors] = column[n]; });
      }
    }
  }

  // `ahead` leads to the rows that come next. If they are `at_top` of the block, the halo rows
  // above them are not in any cache yet.
  template <int Rows>
  void along_y(Index at, Index plane, Index ahead, bool at_top) const {
    const float* p = stencil_.prev + at;
    const Index stride = stencil_.stride_y;
    const Index vectors = vectors_;
    Vector* sums = sums_of(0, plane);
    for (Index i = 0; i < vectors; ++i) {
      prefetch_rows(p + ahead + radius * stride, stride, i);
      if (at_top) {
        prefetch_rows(p + ahead - radius * stride, stride, i);
        prefetch_rows(p + ahead - bundle * stride, stride, i);
      }
      Vector column[Rows];
      unrolled<Rows>([&](auto j) { column[j] = sums[j * vectors + i]; });
      add_axis(p + i * lanes, stride, column);
      unrolled<Rows>([&](auto j) { sums[j * vectors + i] = column[j]; });
    }
  }

  // Adds the centre and the neighbours along x for `Count` vectors. With eight lanes, the
  // neighbour r to the right of one vector is the neighbour 8 - r to the left of the next.
  template <int Count>
  void add_row(const float* p, Vector (&sums)[Count]) const {
    unrolled<radius / 2 + 1>([&](auto ring) {
      constexpr int near = ring;
      constexpr int far = radius - near;
      const Vector near_coeff = coeff(near);
      const Vector far_coeff = coeff(far);
      Vector near_right{};
      Vector far_right{};
      unrolled<Count>([&](auto i) {
        const float* q = p + i * lanes;
        constexpr bool shares = lanes == radius && i > 0;
        const Vector far_left = shares ? near_right : Width::template load_shifted<-far>(q);
        if constexpr (near == far) {
          near_right = Width::template load_shifted<near>(q);
          sums[i] += far_coeff * (far_left + near_right);
        } else {
          const Vector near_left = shares ? far_right : Width::template load_shifted<-near>(q);
          near_right = near == 0 ? near_left : Width::template load_shifted<near>(q);
          far_right = Width::template load_shifted<far>(q);
          sums[i] += near_coeff * (near == 0 ? near_left : near_left + near_right);
          sums[i] += far_coeff * (far_left + far_right);
        }
      });
    });
  }

  void along_x(Index at, const Vector* sums, Index ahead) const {
    float* next = stencil_.next + at;
    const float* prev = stencil_.prev + at;
    const float* vel = stencil_.vel + at;
    const auto updated = [&](Index x, Vector sum) {
      return 2 * Width::load(prev + x) - Width::load(next + x) + Width::load(vel + x) * sum;
    };
    const Index width = width_;
    prefetch(prev + ahead - line_floats);
    prefetch(prev + ahead + width);
    const auto prefetch_run = [](const float* first) {
      unrolled<run * lanes / line_floats>([&](auto line) { prefetch(first + line * line_floats); });
    };
    Index x = 0;
    for (; x + Index{run} * lanes <= width; x += Index{run} * lanes, sums += run) {
      prefetch_run(next + ahead + x);
      Vector row[run];
      unrolled<run>([&](auto i) { row[i] = sums[i]; });
      add_row(prev + x, row);
      prefetch_run(vel + ahead + x);
      unrolled<run>(
          [&](auto i) { Width::store(next + x + i * lanes, updated(x + i * lanes, row[i])); });
    }
    for (; x < width; x += lanes, ++sums) {
      prefetch(next + ahead + x);
      prefetch(vel + ahead + x);
      Vector row[1] = {*sums};
      add_row(prev + x, row);
      Width::store(next + x, updated(x, row[0]), width - x);
    }
  }

  alignas(64) Vector coeff_[radius + 1];
  Stencil stencil_;
  Vector* sums_;
  Index width_ = 0, vectors_ = 0;
};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace cldyno::blocks
