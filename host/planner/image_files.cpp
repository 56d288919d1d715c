#include "planner/image_files.hpp"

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

}  // namespace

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

}  // namespace cldyno
