#include "model/layout.hpp"

#include <fmt/core.h>

#include <functional>
#include <numeric>

#include "support/text.hpp"

namespace cldyno {

std::int64_t count_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

std::string to_text(const Shape& shape) { return fmt::format("({})", join(shape, ", ")); }

Shape Layout::position(std::int64_t offset) const {
  // The offset is counted from the halo's corner, so that a point in the halo gets negative
  // coordinates.
  const std::int64_t halo_y = shape.size() > 1 ? halo : 0;
  const std::int64_t halo_z = shape.size() > 2 ? halo : 0;
  const std::int64_t at = offset - origin + halo + halo_y * stride_y + halo_z * stride_z;
  const Shape all{at / stride_z - halo_z, at % stride_z / stride_y - halo_y,
                  at % stride_z % stride_y - halo};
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

}  // namespace cldyno
