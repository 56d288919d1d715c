// Where the points of an array of up to three dimensions lie in a padded buffer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace cldyno {

// A Shape lists the lengths of the axes, slowest first as in NumPy.
using Shape = std::vector<std::int64_t>;

std::int64_t count_of(const Shape& shape);
// Formats a shape as "(4, 5)".
std::string to_text(const Shape& shape);

// A Run is a sequence of consecutive interior points along x.
struct Run {
  std::int64_t offset;  // of the first, in the padded buffer
  std::int64_t index;   // of the first, among the interior points alone
  std::int64_t x, y, z;
  std::int64_t count;
};

struct Strides {
  std::int64_t origin, stride_y, stride_z;
};

// A Layout gives all sizes and offsets in elements.
struct Layout {
  Shape shape;
  std::int64_t nx = 1, ny = 1, nz = 1;
  std::int64_t halo = 0;
  std::int64_t origin = 0, stride_y = 1, stride_z = 1;
  std::int64_t size = 1;  // with halo and padding
  // A margin lies between the interior and the halo. These are its widths along x, y and z, and are
  // empty if there is none. Kernels and their verification see it as part of the interior, while
  // files and fills don't, so a buffer has two layouts over the same memory.
  Shape before{}, after{};
  bool spans_margin = false;
  // If this is set, the device holds the buffer in bricks of so many points along x, y and z. The
  // other members still describe it row by row, which is how the host sees it. Both orders fill the
  // same box of whole bricks, and model/folding.hpp converts between them.
  Shape fold{};

  [[nodiscard]] std::int64_t count() const { return nx * ny * nz; }
  // Returns what a kernel indexes with: the first point's offset, and the distances between rows
  // and between planes. With a fold, those are rows and planes of bricks.
  [[nodiscard]] Strides on_device() const;
  [[nodiscard]] Layout with_margin() const;
  [[nodiscard]] Layout without_margin() const;
  [[nodiscard]] bool hides_margin() const { return !before.empty() && !spans_margin; }
  // Returns the coordinates (z, y, x) of the element at `offset`, with as many axes as the shape
  // has.
  [[nodiscard]] Shape position(std::int64_t offset) const;

  // Visits the interior within the offsets [begin, end), in order, `longest` points at a time.
  template <class Visitor>
  void for_each_run(std::int64_t begin, std::int64_t end, std::int64_t longest,
                    const Visitor& visitor) const {
    const std::int64_t skipped = std::max<std::int64_t>(0, begin - origin);
    std::int64_t y = skipped % stride_z / stride_y;
    for (std::int64_t z = skipped / stride_z; z < nz; ++z, y = 0) {
      for (; y < ny; ++y) {
        const std::int64_t row = origin + y * stride_y + z * stride_z;
        if (row >= end) return;
        const std::int64_t stop = std::min(nx, end - row);
        for (auto x = std::max<std::int64_t>(0, begin - row); x < stop; x += longest) {
          visitor(Run{row + x, x + nx * (y + ny * z), x, y, z, std::min(longest, stop - x)});
        }
      }
    }
  }

  bool operator==(const Layout&) const = default;
};

// `halo` zeros surround the interior on every axis, and rows start at multiples of `align`.
Layout make_layout(const Shape& shape, std::int64_t halo = 0, std::int64_t align = 1);
// This adds a margin, whose widths are given for each axis of the shape. The result hides it.
Layout make_layout(Shape shape, std::int64_t halo, std::int64_t align, Shape before, Shape after);
// Returns the same points in bricks of `fold`. The first point, of the margin if there is one,
// starts a brick, and rows of bricks start at multiples of `align`.
Layout folded(const Layout& rows, const Shape& fold, std::int64_t align);

}  // namespace cldyno
