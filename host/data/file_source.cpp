#include "data/file_source.hpp"

#include <array>
#include <cstring>

#include "data/array_file.hpp"
#include "support/error.hpp"

namespace cldyno {
namespace {

// Returns the file's strides in scalars, for z, y, x and the lane. A repeated axis has stride 0.
Shape strides_of(const Buffer& buffer, bool fortran_order) {
  const Shape& shape = buffer.fill.file_shape;
  Shape strides(shape.size());
  std::int64_t stride = 1;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = fortran_order ? i : shape.size() - 1 - i;
    strides[axis] = shape[axis] == 1 ? 0 : stride;
    stride *= shape[axis];
  }
  if (buffer.type.lanes == 1) strides.push_back(0);
  strides.insert(strides.begin(), 4 - strides.size(), 0);
  return strides;
}

// Returns a Copy for a file in Fortran order whose shape differs from the buffer's.
Copy reshaping_gatherer(const ArrayView& view, std::int64_t lanes) {
  return [&view, lanes](const Run& run, std::int64_t lane, std::byte* target, std::int64_t stride) {
    const std::int64_t size = size_of(view.scalar);
    for (std::int64_t i = 0; i < run.count; ++i) {
      std::int64_t rest = (run.index + i) * lanes + lane;
      std::int64_t offset = 0;
      for (std::size_t axis = view.shape.size(); axis-- > 0; rest /= view.shape[axis])
        offset = offset * view.shape[axis] + rest % view.shape[axis];
      std::byte* item = target + i * stride * size;
      std::copy_n(view.data + offset * size, size, item);
      if (view.big_endian) std::reverse(item, item + size);
    }
  };
}

Scalar scalar_in_file(const Buffer& buffer) {
  const ArrayView& view = open_array(buffer.fill.path);
  return view.raw ? buffer.type.scalar : view.scalar;
}

// Returns a Copy that yields the file's own scalars, in the host's byte order.
Copy gatherer(const Buffer& buffer) {
  const ArrayView& view = open_array(buffer.fill.path);
  const Scalar scalar = scalar_in_file(buffer);
  if (count_of(view.shape) * size_of(view.scalar) !=
      count_of(buffer.fill.file_shape) * size_of(scalar)) {
    fail(Exit::usage, "{} changed while cldyno was running; run again", buffer.fill.path);
  }
  if (buffer.fill.reshaped && view.fortran_order)
    return reshaping_gatherer(view, buffer.type.lanes);
  const Shape strides = strides_of(buffer, view.fortran_order);
  return visit_scalar(scalar, [&]<class T>(T) -> Copy {
    return [&view, strides](const Run& run, std::int64_t lane, std::byte* target,
                            std::int64_t stride) {
      constexpr std::int64_t size = sizeof(T);
      const std::byte* first = view.data + size * (run.z * strides[0] + run.y * strides[1] +
                                                   run.x * strides[2] + lane * strides[3]);
      if (!view.big_endian && stride == 1 && strides[2] == 1) {
        std::memcpy(target, first, static_cast<std::size_t>(run.count * size));
        return;
      }
      for (std::int64_t i = 0; i < run.count; ++i) {
        std::byte* item = target + i * stride * size;
        std::memcpy(item, first + i * strides[2] * size, size);
        if (view.big_endian) std::reverse(item, item + size);
      }
    };
  });
}

}  // namespace

Source file_source(const Buffer& buffer) {
  return [gather = gatherer(buffer), scalar = scalar_in_file(buffer)](
             const Run& run, std::int64_t lane, double* values) {
    std::array<std::byte, longest_run * sizeof(double)> gathered;
    gather(run, lane, gathered.data(), 1);
    const std::span target(values, static_cast<std::size_t>(run.count));
    load(scalar, gathered.data(), 1, target);
  };
}

Copy file_copy(const Buffer& buffer) {
  const bool same = !buffer.fill.path.empty() && scalar_in_file(buffer) == buffer.type.scalar;
  return same ? gatherer(buffer) : Copy();
}

}  // namespace cldyno
