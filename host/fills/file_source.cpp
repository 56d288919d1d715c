#include "fills/file_source.hpp"

#include <array>

#include "base/error.hpp"
#include "formats/array_file.hpp"

namespace cldyno {
namespace {

// In scalars, for z, y, x and the lane. A repeated axis has stride 0.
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

}  // namespace

Source file_source(const Buffer& buffer) {
  const ArrayView& view = open_array(buffer.fill.path);
  const Scalar scalar = view.raw ? buffer.type.scalar : view.scalar;
  const std::int64_t size = size_of(scalar);
  if (count_of(view.shape) * size_of(view.scalar) != count_of(buffer.fill.file_shape) * size) {
    fail(Exit::usage, "{} changed while cldyno was running; run again", buffer.fill.path);
  }
  const Shape strides = strides_of(buffer, view.fortran_order);
  return [&view, scalar, size, strides](const Run& run, std::int64_t lane, double* values) {
    const std::byte* first = view.data + size * (run.z * strides[0] + run.y * strides[1] +
                                                 run.x * strides[2] + lane * strides[3]);
    const std::span<double> target(values, static_cast<std::size_t>(run.count));
    if (!view.big_endian) return load(scalar, first, strides[2], target);
    std::array<std::byte, longest_run * sizeof(double)> swapped;
    for (std::int64_t i = 0; i < run.count; ++i) {
      const std::byte* item = first + i * strides[2] * size;
      std::reverse_copy(item, item + size, swapped.data() + i * size);
    }
    load(scalar, swapped.data(), 1, target);
  };
}

}  // namespace cldyno
