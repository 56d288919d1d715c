#include "data/fill.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <mutex>

#include "data/fill_source.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr std::int64_t fill_grain = 1 << 16;

// Calls visitor(run, lane, values) for the interior within [begin, end).
template <class Visitor>
void for_each_block(const Source& source, const Buffer& buffer, std::int64_t begin,
                    std::int64_t end, const Visitor& visitor) {
  std::array<double, longest_run> values;
  buffer.layout.for_each_run(begin, end, longest_run, [&](const Run& run) {
    for (std::int64_t lane = 0; lane < buffer.type.lanes; ++lane) {
      source(run, lane, values.data());
      visitor(run, lane, std::span(values.data(), static_cast<std::size_t>(run.count)));
    }
  });
}

// Returns a Copy that writes the values of a buffer's file or expression in its own type.
Copy plain_writer(const std::vector<Buffer>& buffers, const Buffer& buffer) {
  if (Copy exact = file_copy(buffer)) return exact;
  return [source = compile_fill(buffers, buffer), scalar = buffer.type.scalar](
             const Run& run, std::int64_t lane, std::byte* target, std::int64_t stride) {
    std::array<double, longest_run> values;
    source(run, lane, values.data());
    store(scalar, {values.data(), static_cast<std::size_t>(run.count)}, target, stride);
  };
}

// Small whole numbers and short binary fractions are left alone, since they are exact and may be
// indices or ties. So are sentinels, which could overflow.
void nudge(const Fill& fill, std::uint64_t seed, const Run& run, std::span<double> values) {
  std::array<double, longest_run> fractions;
  uniform(seed, run.index, false, std::span(fractions).first(values.size()));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double size = std::abs(values[i]);
    int exponent = 0;
    const double leading = 128 * std::frexp(size, &exponent);
    if (size < 1e30 &&
        (size > Half::max || (size != std::trunc(size) && leading != std::trunc(leading))))
      values[i] *= 1 + fill.nudge * (2 * fractions[i] - 1);
  }
}

// Returns a Copy that writes a buffer's initial values, converted and nudged as its fill says.
Copy interior_writer(std::vector<Buffer> buffers, const Buffer& buffer) {
  if (!buffer.fill.computed_as && buffer.fill.nudge == 0) return plain_writer(buffers, buffer);
  for (Buffer& each : buffers) each.type.scalar = each.fill.computed_as.value_or(each.type.scalar);
  const Buffer& original = buffer_named(buffers, buffer.name);
  return [buffer, write = plain_writer(buffers, original), computed_as = original.type.scalar,
          seed = hash(buffer.name) + 16 * buffer.fill.nudge_seed](
             const Run& run, std::int64_t lane, std::byte* target, std::int64_t stride) {
    std::array<std::byte, longest_run * sizeof(double)> computed;
    std::array<double, longest_run> storage;
    const std::span values(storage.data(), static_cast<std::size_t>(run.count));
    write(run, lane, computed.data(), 1);
    load(computed_as, computed.data(), 1, values);
    if (buffer.fill.nudge != 0)
      nudge(buffer.fill, seed + static_cast<std::uint64_t>(lane), run, values);
    store(buffer.type.scalar, values, target, stride);
  };
}

// Returns interior_writer(), extended to a margin that the layout spans. Each point there gets the
// value of the nearest one in the interior, unless the fill is an array that covers the margin.
Copy writer(std::vector<Buffer> buffers, Buffer buffer) {
  const bool spans_margin = buffer.layout.spans_margin;
  if (spans_margin && buffer.fill.file_shape == buffer.file_shape())
    return interior_writer(std::move(buffers), buffer);
  buffer.layout = buffer.layout.without_margin();
  for (Buffer& each : buffers) each.layout = each.layout.without_margin();
  Copy inside = interior_writer(std::move(buffers), buffer);
  if (!spans_margin) return inside;
  return [inside, layout = buffer.layout, size = size_of(buffer.type.scalar)](
             const Run& run, std::int64_t lane, std::byte* target, std::int64_t stride) {
    const auto nearest = [&](std::int64_t at, std::size_t axis, std::int64_t length) {
      return std::clamp<std::int64_t>(at - layout.before[axis], 0, length - 1);
    };
    const std::int64_t x = nearest(run.x, 0, layout.nx);
    const std::int64_t y = nearest(run.y, 1, layout.ny);
    const std::int64_t z = nearest(run.z, 2, layout.nz);
    const std::int64_t count = nearest(run.x + run.count - 1, 0, layout.nx) - x + 1;
    const std::int64_t first =
        std::clamp<std::int64_t>(layout.before[0] - run.x, 0, run.count - count);
    const auto item = [&](std::int64_t i) { return target + i * stride * size; };
    inside({layout.origin + x + y * layout.stride_y + z * layout.stride_z,
            x + layout.nx * (y + layout.ny * z), x, y, z, count},
           lane, item(first), stride);
    for (std::int64_t i = 0; i < first; ++i) std::copy_n(item(first), size, item(i));
    for (std::int64_t i = first + count; i < run.count; ++i)
      std::copy_n(item(first + count - 1), size, item(i));
  };
}

bool is_zero(const Fill& fill) {
  if (!fill.path.empty() && fill.file_shape.empty()) return true;
  return fill.path.empty() && fill.expression.kind == Expression::Kind::number &&
         fill.expression.number == Number(0);
}

// Returns the part of the buffer that holds each of the file's values once, for a file that is
// repeated along some axes.
Buffer unrepeated(Buffer buffer) {
  Shape shape = buffer.fill.file_shape;
  shape.resize(buffer.layout.shape.size());
  buffer.layout = make_layout(shape);
  return buffer;
}

Extremes scan(const Source& source, const Buffer& buffer) {
  Extremes all{HUGE_VAL, -HUGE_VAL};
  std::mutex mutex;
  parallel_for(buffer.layout.size, fill_grain, [&](std::int64_t begin, std::int64_t end) {
    Extremes part{HUGE_VAL, -HUGE_VAL};
    for_each_block(source, buffer, begin, end, [&](const Run& run, std::int64_t, auto values) {
      for (const double& value : values) {
        if (!std::isfinite(value)) {
          fail(Exit::usage, "{}[{}] is {}; give finite values", buffer.name,
               join(buffer.layout.position(run.offset + (&value - values.data())), ", "), value);
        }
        part = {std::min(part.min, value), std::max(part.max, value)};
      }
    });
    const std::lock_guard lock(mutex);
    all = {std::min(all.min, part.min), std::max(all.max, part.max)};
  });
  return all;
}

Executor::Visitor element_filler(const std::vector<Buffer>& buffers, Buffer buffer) {
  buffer.layout = buffer.layout.with_margin();
  return [buffer, write = is_zero(buffer.fill) ? Copy() : writer(buffers, buffer)](
             std::int64_t offset, std::span<std::byte> piece) {
    const ElementType type = buffer.type;
    const std::int64_t bytes = type.bytes();
    const std::int64_t first = offset / bytes;
    const auto fill = [&](std::int64_t begin, std::int64_t end) {
      std::memset(piece.data() + begin * bytes, 0, static_cast<std::size_t>((end - begin) * bytes));
      if (is_zero(buffer.fill)) return;
      buffer.layout.for_each_run(first + begin, first + end, longest_run, [&](const Run& run) {
        std::byte* target = piece.data() + (run.offset - first) * bytes;
        for (std::int64_t lane = 0; lane < type.lanes; ++lane)
          write(run, lane, target + lane * bytes / type.slots(), type.slots());
      });
    };
    located("buffer " + buffer.name,
            [&] { parallel_for(std::ssize(piece) / bytes, fill_grain, fill); });
  };
}

// Writes one field's own values, or nudges those that it has, in `count` structs from `first` on.
void fill_field(const Buffer& buffer, const Field& field, std::int64_t first, std::int64_t count,
                std::byte* structs) {
  const Buffer own = field_buffer(buffer, field);
  if (own.fill.inherited && own.fill.nudge == 0) return;
  const std::int64_t width = own.layout.count() / buffer.item_count();
  const std::int64_t size = own.type.bytes();
  std::vector<std::byte> bytes(static_cast<std::size_t>(count * width * size));
  if (own.fill.inherited) {
    gather_field(buffer, field, structs, count, bytes.data());
    std::array<double, longest_run> storage;
    for (std::int64_t at = 0; at < count * width; at += longest_run) {
      const std::span values(storage.data(),
                             static_cast<std::size_t>(std::min(longest_run, count * width - at)));
      load(own.type.scalar, bytes.data() + at * size, 1, values);
      nudge(own.fill, hash(own.name) + own.fill.nudge_seed, {0, first * width + at, 0, 0, 0, 0},
            values);
      store(own.type.scalar, values, bytes.data() + at * size, 1);
    }
  } else {
    element_filler({own}, own)(first * width * size, bytes);
  }
  scatter_field(buffer, field, bytes.data(), count, structs);
}

std::string fill_key(const std::vector<Buffer>& buffers, const std::string& name) {
  const Buffer& buffer = buffer_named(buffers, name);
  const Layout layout = buffer.layout.without_margin();
  std::string key = fmt::format("{} {} {} = {}@{}", name, buffer.type.name(), to_text(layout.shape),
                                to_text(buffer.fill.expression), buffer.fill.path);
  if (layout.hides_margin()) key += " " + to_text(layout.before) + to_text(layout.after);
  if (buffer.fill.computed_as) key += " from " + name_of(*buffer.fill.computed_as);
  if (buffer.fill.nudge != 0)
    key += fmt::format(" {} {}", buffer.fill.nudge, buffer.fill.nudge_seed);
  if (buffer.format) key += " " + buffer.format->text();
  for (const Field& field : buffer.fill.fields.empty() ? std::vector<Field>() : buffer.fields) {
    const Buffer own = field_buffer(buffer, field);
    key +=
        fmt::format(" {{{} {} {}}}", field.offset, own.fill.inherited, fill_key({own}, own.name));
  }
  if (!buffer.fill.path.empty()) return key;
  for (const std::string& other : names_in(buffer.fill.expression)) {
    if (other != "index" && find_named(buffers, other) != nullptr)
      key += " [" + fill_key(buffers, other) + "]";
  }
  return key;
}

}  // namespace

Executor::Visitor filler(const std::vector<Buffer>& buffers, const std::string& name) {
  const Buffer& buffer = buffer_named(buffers, name);
  Executor::Visitor elements = element_filler(buffers, buffer);
  if (buffer.fill.fields.empty()) return elements;
  // A piece may start or end within a struct.
  return [buffer, elements](std::int64_t offset, std::span<std::byte> piece) {
    const std::int64_t size = buffer.item_bytes();
    const std::int64_t first = offset / size;
    const std::int64_t count = (offset + std::ssize(piece) + size - 1) / size - first;
    const Pages structs(static_cast<std::size_t>(count * size));
    elements(first * size, structs.bytes());
    for (const Field& field : buffer.fields)
      fill_field(buffer, field, first, count, structs.bytes().data());
    std::memcpy(piece.data(), structs.bytes().data() + offset % size, piece.size());
  };
}

std::vector<std::uint8_t> initial_bytes(const Buffer& buffer) {
  std::vector<std::uint8_t> bytes(static_cast<std::size_t>(buffer.bytes()));
  filler({buffer}, buffer.name)(0, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

Array fill_dense(const std::vector<Buffer>& buffers, const std::string& name, Scalar scalar) {
  const Buffer& buffer = buffer_named(buffers, name);
  Array array(scalar, buffer.file_shape());
  if (!buffer.fill.fields.empty()) {
    filler(buffers, name)(0, array.memory.bytes());
    return array;
  }
  const Copy write = writer(buffers, buffer);
  const std::int64_t lanes = buffer.type.lanes;
  const auto fill = [&](std::int64_t begin, std::int64_t end) {
    std::array<std::byte, longest_run * sizeof(double)> rounded;
    std::array<double, longest_run> storage;
    buffer.layout.for_each_run(begin, end, longest_run, [&](const Run& run) {
      const std::span values(storage.data(), static_cast<std::size_t>(run.count));
      for (std::int64_t lane = 0; lane < lanes; ++lane) {
        std::byte* target = array.at(run.index * lanes + lane);
        if (scalar == buffer.type.scalar) {
          write(run, lane, target, lanes);
        } else {
          write(run, lane, rounded.data(), 1);
          load(buffer.type.scalar, rounded.data(), 1, values);
          store(scalar, values, target, lanes);
        }
      }
    });
  };
  // Each thread takes whole huge pages, or the threads would wait for the same page faults.
  located("buffer " + name, [&] { parallel_for(buffer.layout.size, 16 * fill_grain, fill); });
  return array;
}

Extremes extremes(const std::vector<Buffer>& buffers, const std::string& name) {
  const Buffer& buffer = buffer_named(buffers, name);
  const Source source = compile_fill(buffers, buffer);
  if (!buffer.fill.path.empty()) {
    return located(buffer.fill.path, [&] { return scan(source, unrepeated(buffer)); });
  }
  const Expression& fill = buffer.fill.expression;
  const auto bounds = fill.is_call("random") ? fill.arguments : std::vector{fill, fill};
  if (bounds[0].kind != Expression::Kind::number || bounds[1].kind != Expression::Kind::number) {
    return scan(source, buffer);
  }
  const auto [low, high] = std::minmax({bounds[0].number.real(), bounds[1].number.real()});
  return {low, high};
}

std::string values_key(const std::vector<Buffer>& buffers, const std::string& name) {
  const Buffer& buffer = buffer_named(buffers, name);
  const Fill& fill = buffer.fill;
  const std::int64_t values = count_of(buffer.file_shape());
  // A file's values lie alike in vectors of any width, which a search may vary from trial to trial.
  const bool is_whole_file = !fill.path.empty() && count_of(fill.file_shape) == values &&
                             buffer.is_dense() && !buffer.layout.spans_margin;
  if (!is_whole_file || buffer.format || !buffer.record.empty() || fill.pixels ||
      fill.computed_as || fill.nudge != 0)
    return fill_key(buffers, name);
  return fmt::format("{} {} {} @{}", name, name_of(buffer.type.scalar), values, fill.path);
}

std::string layout_key(const Buffer& buffer) {
  if (buffer.is_dense()) return {};
  const Layout layout = buffer.layout.without_margin();
  return fmt::format(" at {} {} {} {} {}", layout.origin, layout.stride_y, layout.stride_z,
                     buffer.bytes(), to_text(layout.fold));
}

std::string content_key(const std::vector<Buffer>& buffers, const std::string& name) {
  return values_key(buffers, name) + layout_key(buffer_named(buffers, name));
}

}  // namespace cldyno
