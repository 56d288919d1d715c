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

// Rounds up to a multiple of `unit`, or with `odd` to an odd multiple. A stencil reads many rows
// and planes at once. With odd strides they fall into different cache sets, even at power-of-two
// sizes.
std::int64_t padded(std::int64_t count, std::int64_t unit, bool odd = false) {
  return ((count + unit - 1) / unit | (odd ? 1 : 0)) * unit;
}

}  // namespace

std::int64_t count_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

std::string to_text(const Shape& shape) { return fmt::format("({})", join(shape, ", ")); }

Strides Layout::on_device() const {
  const std::int64_t first = with_margin().origin;
  if (fold.empty()) return {first, stride_y, stride_z};
  const std::int64_t x = first % stride_y;
  const std::int64_t rows = first % stride_z - x;
  return {x * fold[1] * fold[2] + rows * fold[2] + (first - rows - x), stride_y * fold[1] * fold[2],
          stride_z * fold[2]};
}

Layout Layout::with_margin() const { return hides_margin() ? resized(*this, 1) : *this; }

Layout Layout::without_margin() const { return spans_margin ? resized(*this, -1) : *this; }

Shape Layout::position(std::int64_t offset) const {
  // The offset is counted from the halo's corner, so that a point in the halo or the margin gets
  // coordinates outside the shape.
  Shape border = before.empty() ? Shape(3) : before;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) border[axis] += halo;
  const std::int64_t first = without_margin().origin;
  // Whole bricks may reach beyond the halo.
  if (!fold.empty()) border = {first % stride_y, first % stride_z / stride_y, first / stride_z};
  const std::int64_t at = offset - first + border[0] + border[1] * stride_y + border[2] * stride_z;
  const Shape all{at / stride_z - border[2], at % stride_z / stride_y - border[1],
                  at % stride_z % stride_y - border[0]};
  return {all.end() - std::ssize(shape), all.end()};
}

Layout make_layout(const Shape& shape, std::int64_t halo, std::int64_t align) {
  const std::size_t rank = shape.size();
  const bool odd = halo > 0 && align > 1;
  const std::int64_t halo_y = rank > 1 ? halo : 0;
  const std::int64_t halo_z = rank > 2 ? halo : 0;
  Layout layout;
  layout.shape = shape;
  layout.halo = halo;
  layout.nx = shape.back();
  layout.ny = rank > 1 ? shape[rank - 2] : 1;
  layout.nz = rank > 2 ? shape[rank - 3] : 1;
  layout.stride_y = padded(layout.nx + 2 * halo, align, odd);
  layout.stride_z = padded(layout.stride_y * (layout.ny + 2 * halo_y), align, odd);
  layout.origin = padded(halo, align) + halo_y * layout.stride_y + halo_z * layout.stride_z;
  layout.size = padded(halo, align) + layout.stride_z * (layout.nz + 2 * halo_z);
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

Layout folded(const Layout& rows, const Shape& fold, std::int64_t align) {
  Layout layout = rows.with_margin();
  layout.fold = fold;
  const Shape lengths{layout.nx, layout.ny, layout.nz};
  const Shape units{fold[0] * (align / std::gcd(align, count_of(fold))), fold[1], fold[2]};
  Shape lead(3);
  Shape box(3);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t halo = axis < layout.shape.size() ? layout.halo : 0;
    lead[axis] = padded(halo, units[axis]);
    box[axis] = padded(lead[axis] + lengths[axis] + halo, units[axis],
                       halo > 0 && align > 1 && axis + 1 < layout.shape.size());
  }
  layout.stride_y = box[0];
  layout.stride_z = box[0] * box[1];
  layout.origin = lead[0] + lead[1] * layout.stride_y + lead[2] * layout.stride_z;
  layout.size = count_of(box);
  return rows.spans_margin ? layout : layout.without_margin();
}

}  // namespace cldyno
