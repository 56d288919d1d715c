#include "model/layout.hpp"

#include <functional>
#include <numeric>

#include "support/format.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// `sign` is 1 to take the margin into the interior, and -1 to leave it out.
Layout resized(Layout layout, std::int64_t sign) {
  const Shape& before = layout.before;
  const Shape& after = layout.after;
  layout.nx += sign * (before[0] + after[0]);
  layout.ny += sign * (before[1] + after[1]);
  layout.nz += sign * (before[2] + after[2]);
  layout.origin -= sign * (before[0] + before[1] * layout.stride_y + before[2] * layout.stride_z);
  const Shape all{layout.nz, layout.ny, layout.nx};
  layout.shape = {all.end() - std::ssize(layout.shape), all.end()};
  layout.spans_margin = sign > 0;
  return layout;
}

}  // namespace

std::int64_t count_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

std::string to_text(const Shape& shape) { return fmt::format("({})", join(shape, ", ")); }

Layout Layout::with_margin() const { return hides_margin() ? resized(*this, 1) : *this; }

Layout Layout::without_margin() const { return spans_margin ? resized(*this, -1) : *this; }

Shape Layout::position(std::int64_t offset) const {
  // The offset is counted from the halo's corner, so that a point in the halo or the margin gets
  // coordinates outside the shape.
  Shape border = before.empty() ? Shape(3) : before;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) border[axis] += halo;
  const std::int64_t at =
      offset - without_margin().origin + border[0] + border[1] * stride_y + border[2] * stride_z;
  const Shape all{at / stride_z - border[2], at % stride_z / stride_y - border[1],
                  at % stride_z % stride_y - border[0]};
  return {all.end() - std::ssize(shape), all.end()};
}

Layout make_layout(const Shape& shape, std::int64_t halo, std::int64_t align) {
  const std::size_t rank = shape.size();
  const auto aligned = [&](std::int64_t count) { return (count + align - 1) / align * align; };
  // A stencil reads many rows and planes at once. With strides that are odd multiples of the
  // alignment they fall into different cache sets, also when the sizes are powers of two.
  const auto stride = [&](std::int64_t count) {
    return halo > 0 && align > 1 ? (aligned(count) / align | 1) * align : aligned(count);
  };
  const std::int64_t halo_y = rank > 1 ? halo : 0;
  const std::int64_t halo_z = rank > 2 ? halo : 0;
  Layout layout;
  layout.shape = shape;
  layout.halo = halo;
  layout.nx = shape.back();
  layout.ny = rank > 1 ? shape[rank - 2] : 1;
  layout.nz = rank > 2 ? shape[rank - 3] : 1;
  layout.stride_y = stride(layout.nx + 2 * halo);
  layout.stride_z = stride(layout.stride_y * (layout.ny + 2 * halo_y));
  layout.origin = aligned(halo) + halo_y * layout.stride_y + halo_z * layout.stride_z;
  layout.size = aligned(halo) + layout.stride_z * (layout.nz + 2 * halo_z);
  return layout;
}

Layout make_layout(Shape shape, std::int64_t halo, std::int64_t align, Shape before, Shape after) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] += before[axis] + after[axis];
  Layout layout = make_layout(shape, halo, align);
  if (before == Shape(shape.size()) && after == before) return layout;
  for (Shape* widths : {&before, &after}) {
    std::ranges::reverse(*widths);
    widths->resize(3);
  }
  layout.before = std::move(before);
  layout.after = std::move(after);
  return resized(layout, -1);
}

}  // namespace cldyno
