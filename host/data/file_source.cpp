// A buffer's values from a file, whatever the file's type, byte order and order of axes.
#include "data/fill_source.hpp"

#include <array>
#include <cmath>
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
  if (shape.size() == buffer.layout.shape.size()) strides.push_back(0);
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

const ArrayView& view_of(const Fill& fill) {
  return open_array(fill.path, fill.pixels && fill.pixels->in_colour);
}

const RecordField& field_in_file(const Fill& fill) {
  for (const RecordField& field : view_of(fill).fields) {
    if (field.offset == fill.record_offsets.front()) return field;
  }
  fail(Exit::usage, "{} changed while cldyno was running; run again", fill.path);
}

Scalar scalar_in_file(const Buffer& buffer) {
  if (!buffer.fill.record_offsets.empty()) return field_in_file(buffer.fill).type.scalar;
  const ArrayView& view = view_of(buffer.fill);
  return view.raw ? buffer.type.scalar : view.scalar;
}

// Returns a Copy for one field of a record array.
Copy field_gatherer(const Buffer& buffer) {
  const ArrayView& view = view_of(buffer.fill);
  const RecordField& field = field_in_file(buffer.fill);
  const Shape offsets = buffer.fill.record_offsets;
  const std::int64_t size = size_of(field.type.scalar);
  if (view.shape.front() * std::ssize(offsets) != buffer.layout.count() ||
      std::ranges::max(offsets) + size > view.shape.back())
    fail(Exit::usage, "{} changed while cldyno was running; run again", buffer.fill.path);
  return [&view, &field, offsets, size](const Run& run, std::int64_t, std::byte* target,
                                        std::int64_t stride) {
    for (std::int64_t i = 0; i < run.count; ++i) {
      const auto [record, place] = std::lldiv(run.index + i, std::ssize(offsets));
      std::byte* item = target + i * stride * size;
      std::copy_n(view.data + record * view.shape.back() + offsets[static_cast<std::size_t>(place)],
                  size, item);
      if (field.big_endian) std::reverse(item, item + size);
    }
  };
}

// A real value becomes the nearest level of a normalised format, as in write_imagef().
void rescale(double scale, Scalar type, std::span<double> values) {
  for (double& value : values) value *= scale;
  if (is_real(type)) return;
  const double most = full_scale(type);
  const double least = name_of(type).starts_with('u') ? 0 : -most;
  for (double& value : values)
    value = std::isnan(value) ? 0 : std::clamp(std::rint(value), least, most);
}

// Returns a Copy that yields the file's own scalars, in the host's byte order.
Copy gatherer(const Buffer& buffer) {
  if (!buffer.fill.record_offsets.empty()) return field_gatherer(buffer);
  const ArrayView& view = view_of(buffer.fill);
  const Scalar scalar = scalar_in_file(buffer);
  if (count_of(view.shape) * size_of(view.scalar) !=
      count_of(buffer.fill.file_shape) * size_of(scalar)) {
    fail(Exit::usage, "{} changed while cldyno was running; run again", buffer.fill.path);
  }
  if (buffer.fill.reshaped && view.fortran_order)
    return reshaping_gatherer(view, count_of(view.shape) / buffer.layout.count());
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
  return [gather = gatherer(buffer), scalar = scalar_in_file(buffer), pixels = buffer.fill.pixels,
          type = buffer.type.scalar](const Run& run, std::int64_t lane, double* values) {
    const std::span target(values, static_cast<std::size_t>(run.count));
    const std::int64_t channel =
        pixels ? pixels->channels.at(static_cast<std::size_t>(lane)) : lane;
    if (pixels && channel < 0) return void(std::ranges::fill(target, pixels->opaque));
    std::array<std::byte, longest_run * sizeof(double)> gathered;
    gather(run, channel, gathered.data(), 1);
    load(scalar, gathered.data(), 1, target);
    if (pixels && pixels->scale != 1) rescale(pixels->scale, type, target);
  };
}

Copy file_copy(const Buffer& buffer) {
  const bool same = !buffer.fill.path.empty() && !buffer.fill.pixels &&
                    scalar_in_file(buffer) == buffer.type.scalar;
  return same ? gatherer(buffer) : Copy();
}

}  // namespace cldyno
