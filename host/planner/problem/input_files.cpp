#include "planner/problem/input_files.hpp"

#include <array>

#include "data/array_file.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::int64_t channels_in(const ArrayView& view, std::size_t rank) {
  return view.shape.size() > (view.picture ? 2 : rank) ? view.shape.back() : 1;
}

// An array's channels are in the order of memory, except that it may leave out the alpha. A
// picture's are colours, and its grey stands for all three.
Shape channel_sources(const ArrayView& view, std::int64_t count, const std::string& wanted) {
  std::string offered = wanted;
  if (count + 1 == std::ssize(wanted) && count == 3) std::erase(offered, 'a');
  if (view.picture)
    offered = std::array{"r", "ra", "rgb", "rgba"}.at(static_cast<std::size_t>(count - 1));
  if (std::ssize(offered) != count) return {};
  Shape sources;
  for (const char channel : wanted) {
    const bool is_opaque = channel == 'a' && wanted.size() > 1;
    sources.push_back(contains(offered, channel) ? static_cast<std::int64_t>(offered.find(channel))
                      : is_opaque                ? -1
                                                 : 0);
  }
  return sources;
}

// Returns the value that stands for full intensity, or 0 if the values are just integers.
double unit_of(const Buffer& buffer) {
  if (is_real(buffer.type.scalar)) return 1;
  return buffer.image_format().is_normalised() ? full_scale(buffer.type.scalar) : 0;
}

std::vector<std::string> changes_made(const Buffer& buffer, const ArrayView& view,
                                      const PixelConversion& pixels) {
  std::vector<std::string> changes;
  if (!view.notice.empty()) changes.push_back(view.notice);
  if (view.scalar != buffer.type.scalar)
    changes.push_back(fmt::format(
        "{} to {}{}", name_of(view.scalar), name_of(buffer.type.scalar),
        pixels.scale != 1 ? fmt::format(", scaled so that white is {}", unit_of(buffer)) : ""));
  if (contains(pixels.channels, -1)) changes.emplace_back("with an opaque alpha");
  return changes;
}

std::vector<std::string> axis_names(const BufferSpec& spec) {
  std::vector<std::string> names = spellings_of(spec.shape);
  if (spec.type.lanes > 1) names.push_back(std::to_string(spec.type.lanes));
  return names;
}

std::string described_shape(const BufferSpec& spec, const Buffer& buffer) {
  std::string text = to_text(buffer.file_shape());
  if (const std::string names = fmt::format("({})", join(axis_names(spec))); names != text)
    text = fmt::format("{} = {}", names, text);
  if (buffer.type.lanes > 1) text += ", since its sizes count vectors of " + buffer.type.name();
  return text;
}

// Returns the file's length along each of the buffer's axes, and 0 along those that it lacks.
Shape aligned_shape(const BufferSpec& spec, const std::string& path) {
  if (reads_pixels(spec, path))
    return spec.shape.size() == 1 && open_array(path, true).picture
               ? Shape{count_of(pixel_shape(path, 2))}
               : pixel_shape(path, spec.shape.size());
  Shape shape = open_array(path).shape;
  // Scalars in a row are taken a vector at a time.
  if (const std::int64_t lanes = spec.type.lanes;
      lanes > 1 && !shape.empty() && shape.back() > lanes && shape.back() % lanes == 0) {
    shape.back() /= lanes;
    if (spec.shape.size() == 1) shape = {count_of(shape)};
    shape.push_back(lanes);
  }
  const auto axes = axis_names(spec);
  if (shape.size() > axes.size()) {
    fail(Exit::usage, "{} has shape {}, but {} has the axes ({}); reshape the array", path,
         to_text(shape), spec.name, join(axes));
  }
  Shape aligned(axes.size(), 0);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    std::size_t axis = axes.size() - shape.size() + i;
    if (shape.size() == spec.section.size()) {
      const Value& named = spec.section[i];
      axis = static_cast<std::size_t>(std::ranges::find(axes, named.spelling()) - axes.begin());
      if (axis == axes.size() || std::any_of(&aligned[axis], aligned.data() + axes.size(),
                                             [](std::int64_t length) { return length != 0; })) {
        fail_at(named.origin(), "'section' must name axes of the shape, in the shape's order");
      }
    }
    aligned[axis] = shape[i];
  }
  return aligned;
}

// Returns the shape of a file that holds the buffer's section, with 1 for the other axes.
Shape section_shape(const BufferSpec& spec, Shape shape) {
  const auto section = spellings_of(spec.section);
  for (std::size_t axis = 0; !section.empty() && axis < spec.shape.size(); ++axis) {
    if (!contains(section, spec.shape[axis].spelling())) shape[axis] = 1;
  }
  return shape;
}

Fill fit_raw_file(const BufferSpec& spec, const Buffer& buffer, const std::string& path,
                  std::vector<std::string>& notices) {
  const ArrayView& view = open_array(path);
  const Shape section = section_shape(spec, buffer.layout.shape);
  const std::int64_t bytes = buffer.layout.count() * buffer.type.bytes();
  const std::int64_t section_bytes = count_of(section) * buffer.type.bytes();
  Shape wanted = buffer.file_shape();
  const std::string axes = join(spellings_of(spec.section));
  if (section_bytes != bytes && view.shape.front() == section_bytes) {
    std::ranges::copy(section, wanted.begin());
    notices.push_back(
        fmt::format("{} from {}: a section with the axes ({}), of which the last is contiguous, "
                    "repeated along the others",
                    buffer.name, path, axes));
  } else if (view.shape.front() != bytes) {
    fail(Exit::usage, "{} has {} bytes, but {} of {} in shape {} has {}{}; {}", path,
         view.shape.front(), buffer.name, buffer.type.name(), to_text(wanted), bytes,
         section_bytes == bytes ? ""
                                : fmt::format(", and its section ({}) has {}", axes, section_bytes),
         view.notice.empty() ? "correct the sizes or the file" : view.notice);
  }
  if (!view.notice.empty())
    notices.push_back(fmt::format("{} from {}: {}", buffer.name, path, view.notice));
  if (buffer.type.lanes > 1) wanted.back() = buffer.type.slots();
  return {{}, path, wanted};
}

Fill fit_pixels(const Buffer& buffer, const std::string& path, std::vector<std::string>& notices) {
  const Shape& shape = buffer.layout.shape;
  const bool packed = buffer.format && !buffer.format->packed_channels().empty();
  const std::string wanted = (buffer.format && !packed ? buffer.format->channels() : "rgba")
                                 .substr(0, static_cast<std::size_t>(buffer.type.lanes));
  const bool in_colour = wanted.size() > 1 || channels_in(open_array(path, true), shape.size()) < 3;
  const ArrayView& view = open_array(path, in_colour);
  if (packed && (view.picture || is_real(view.scalar)))
    fail(Exit::usage,
         "{} has the packed format {}, so {} must hold its pixels as integers of type {}",
         buffer.name, buffer.image_format().text(), path, buffer.type.name());

  // A flat buffer or a flat file has no shape to disagree with.
  const bool is_flat = std::min(view.shape.size(), shape.size()) == 1;
  const std::int64_t count =
      is_flat ? count_of(view.shape) / buffer.layout.count() : channels_in(view, shape.size());
  Fill fill{{}, path, shape, true};
  fill.file_shape.push_back(count);
  const bool same_pixels =
      count_of(view.shape) == count_of(fill.file_shape) &&
      (!view.picture || count == channels_in(view, 2)) &&
      (is_flat || (view.shape.size() >= shape.size() &&
                   std::equal(shape.begin(), shape.end(), view.shape.begin())));
  PixelConversion pixels{in_colour, same_pixels ? channel_sources(view, count, wanted) : Shape()};
  if (pixels.channels.empty()) {
    fail(Exit::usage, "{} has shape {}, but {} has {}; correct its size{}", path,
         to_text(view.shape), buffer.name, to_text(buffer.file_shape()),
         buffer.format ? fmt::format(", or its format with --image {}=ORDER,TYPE", buffer.name)
                       : "");
  }
  const double unit = unit_of(buffer);
  if (unit != 0) pixels.opaque = unit;
  if (unit != 0 && (view.picture || is_real(view.scalar)))
    pixels.scale = view.picture ? unit / full_scale(view.scalar) : unit;

  const auto changes = changes_made(buffer, view, pixels);
  if (!changes.empty())
    notices.push_back(fmt::format("{} from {}: {}", buffer.name, path, join(changes)));
  if (view.picture || pixels.scale != 1 || count != buffer.type.lanes) fill.pixels = pixels;
  return fill;
}

}  // namespace

Bindings sizes_from_files(const Workload& workload, const Bindings& fills, const Bindings& fixed) {
  Bindings sizes;
  for (const BufferSpec& spec : workload.buffers) {
    const Value& fill = fills.at(spec.name);
    if (fill.file() == nullptr || open_array(*fill.file()).raw) continue;
    const auto is_free = [&](const Value& axis) {
      return find_named(workload.variables, axis.spelling()) != nullptr &&
             !fixed.contains(axis.spelling());
    };
    if (std::ranges::none_of(spec.shape, is_free)) continue;
    const Shape lengths = aligned_shape(spec, *fill.file());
    for (std::size_t axis = 0; axis < spec.shape.size(); ++axis) {
      const std::string& name = spec.shape[axis].spelling();
      if (lengths[axis] == 0 || !is_free(spec.shape[axis])) continue;
      // A length of 1 can be repeated, so it gives way to any other.
      if (!sizes.contains(name) || sizes[name].literal() == Number(1)) {
        sizes[name] = {Number(lengths[axis]), fill.origin()};
      }
    }
  }
  return sizes;
}

Fill fit_file(const BufferSpec& spec, const Buffer& buffer, const std::string& path,
              std::vector<std::string>& notices) {
  if (reads_pixels(spec, path)) return fit_pixels(buffer, path, notices);
  const ArrayView& view = open_array(path);
  if (!view.fields.empty()) {
    if (buffer.record.empty())
      fail(Exit::usage,
           "{} is a record array, but {} holds no structs; save one field, as in records['{}'], or "
           "all as an axis, with numpy.lib.recfunctions.structured_to_unstructured",
           path, buffer.name, owner_of(view.fields.front().name));
    return {{}, path};
  }
  const Shape wanted = buffer.file_shape();
  if (view.raw) return fit_raw_file(spec, buffer, path, notices);
  const auto axes = axis_names(spec);
  // A kernel sees no shape, so the same values on fewer or more axes, or in other vectors, will do.
  const bool reshaped = count_of(view.shape) == count_of(wanted) &&
                        (view.shape.size() != wanted.size() ||
                         (buffer.type.lanes > 1 && view.shape.back() != wanted.back()));
  Shape shape = reshaped ? wanted : aligned_shape(spec, path);
  std::vector<std::string> changes;
  if (!view.notice.empty()) changes.push_back(view.notice);
  if (reshaped && view.shape.size() > 1 && view.shape.back() == 3 && buffer.type.lanes > 1 &&
      buffer.type.lanes != 3)
    changes.push_back(fmt::format("its rows of 3 are regrouped into {}", buffer.type.name()));
  if (view.scalar != buffer.type.scalar) {
    changes.push_back(name_of(view.scalar) + " to " + name_of(buffer.type.scalar));
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = std::max<std::int64_t>(shape[axis], 1);
    if (shape[axis] == wanted[axis]) continue;
    if (shape[axis] != 1) {
      fail(Exit::usage,
           "{} has shape {}, but {} has {}; correct the sizes or leave them to an input file, or "
           "use files of one shape",
           path, to_text(view.shape), buffer.name, described_shape(spec, buffer));
    }
    changes.push_back(fmt::format("repeated along {}={}", axes[axis], wanted[axis]));
  }
  if (!changes.empty()) {
    notices.push_back(fmt::format("{} from {}: {}", buffer.name, path, join(changes)));
  }
  return {{}, path, shape, reshaped};
}

bool reads_pixels(const BufferSpec& spec, const std::string& path) {
  const bool takes_colour = spec.type.lanes == 3 || spec.type.lanes == 4;
  if (!spec.record.empty() ||
      (!spec.format && !takes_colour && spec.type != ElementType{Scalar::u16}))
    return false;
  const ArrayView& view = open_array(path, true);
  if (spec.format) return !view.raw && view.fields.empty();
  return view.picture && (takes_colour ? channels_in(view, 2) > 2
                                       : view.scalar == Scalar::u16 && view.shape.size() == 2);
}

Shape pixel_shape(const std::string& path, std::size_t rank) {
  const ArrayView& view = open_array(path, true);
  const bool fits = view.picture ? rank == 2
                                 : view.shape.size() == rank ||
                                       (view.shape.size() == rank + 1 && view.shape.back() <= 4);
  if (!fits || !view.fields.empty()) {
    fail(Exit::usage,
         "{} has shape {}, but the image needs ({}[, channels]), with at most 4 channels; {}", path,
         to_text(view.shape),
         std::array{"width", "height, width", "depth, height, width"}.at(rank - 1),
         view.picture ? "give an .npy file" : "reshape the array");
  }
  return {view.shape.begin(), view.shape.begin() + static_cast<std::ptrdiff_t>(rank)};
}

ImageFormat format_in_file(const std::string& path, std::size_t rank) {
  const ArrayView& view = open_array(path, true);
  const std::int64_t channels = channels_in(view, rank);
  // Few devices have a format for grey with alpha.
  return ImageFormat::usual_for({view.scalar, view.picture && channels == 2 ? 4 : channels});
}

}  // namespace cldyno
