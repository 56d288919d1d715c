// Passing a plan's buffers as images.
#include "planner/arguments/arguments.hpp"

#include <set>

#include "support/text.hpp"

namespace cldyno {
namespace {

void check_image_size(const Device& device, ImageKind kind, const Buffer& buffer) {
  const ImageLimits& limits = device.images;
  const Shape size(buffer.layout.shape.rbegin(), buffer.layout.shape.rend());
  Shape most = kind == ImageKind::volume ? limits.max_3d : limits.max_2d;
  most.resize(size.size());
  if (kind == ImageKind::line_array || kind == ImageKind::plane_array)
    most.back() = limits.max_layers;
  if (kind == ImageKind::line_buffer) most = {limits.max_buffer_pixels};
  if (std::ranges::equal(size, most, std::less_equal())) return;
  fail(Exit::device,
       "{} has {} pixels, but {} allows {} in an {}; use a smaller image, or a buffer", buffer.name,
       crossed(size), device.name, crossed(most), name_of(kind));
}

// Returns the endings, such as "f" and "ui", of the functions that a kernel calls on an image.
std::set<std::string> image_functions(const std::set<std::string>& applied) {
  std::set<std::string> endings;
  for (const std::string ending : {"f", "h", "i", "ui"}) {
    if (applied.contains("read_image" + ending) || applied.contains("write_image" + ending))
      endings.insert(ending == "h" ? "f" : ending);
  }
  return endings;
}

}  // namespace

void fit_image(const Device& device, ImageKind kind, Buffer& buffer) {
  if (!contains(device.features, "images"))
    fail(Exit::device,
         "{} has no images (CL_DEVICE_IMAGE_SUPPORT); use a device that lists 'images' in `cldyno "
         "devices`",
         device.name);
  const ImageFormat format = buffer.image_format();
  if (format.element() != buffer.type || !buffer.record.empty())
    fail(Exit::usage, "it is an image, and no format holds {}; give --image {}=ORDER,TYPE",
         buffer.record.empty() ? buffer.type.name() : buffer.record, buffer.name);
  if (buffer.type.lanes == 3)
    fail(Exit::device,
         "OpenCL requires a packed type for {}'s three channels; give --image {}=rgba,{}, which "
         "adds an opaque alpha",
         buffer.name, buffer.name, format.type);
  if (!buffer.layout.fold.empty())
    fail(Exit::usage,
         "it is an image, which cannot be folded; give --image {}={}, so that it is left as it is",
         buffer.name, format.text());
  if (buffer.layout.shape.size() != rank_of(kind) || buffer.layout.size != buffer.layout.count()) {
    fail(Exit::usage, "an {} has {} and no padding, but {} has the shape {}{}; change the buffer",
         name_of(kind), rank_of(kind) == 1 ? "1 axis" : fmt::format("{} axes", rank_of(kind)),
         buffer.name, to_text(buffer.layout.shape),
         buffer.layout.size != buffer.layout.count() ? ", with 'halo' or 'align'" : "");
  }
  check_image_size(device, kind, buffer);
  buffer.format = format;
}

void check_image_kinds(const Plan& plan) {
  for (const Launch& launch : plan.launches) {
    for (const Argument& argument : launch.arguments) {
      const auto* passed = std::get_if<Argument::BufferName>(&argument.content);
      if (passed == nullptr) continue;
      const ImageKind kind = image_kind(plan, passed->name);
      if (kind == passed->image ||
          (kind == ImageKind::line_buffer && passed->image == ImageKind::none))
        continue;
      fail(Exit::usage,
           "{} is passed both as {} and as {}, or is swapped with one that is; only an "
           "image1d_buffer_t can share a buffer, so use two names",
           passed->name, name_of(kind), name_of(passed->image));
    }
  }
}

std::optional<ImageFormat> suitable_format(const ProgramCode::Uses& uses,
                                           const ImageFormat& format) {
  const auto endings = image_functions(uses.functions);
  const char* suited = format.type.starts_with("unsigned") ? "ui"
                       : format.type.starts_with("signed") ? "i"
                                                           : "f";
  if (endings.empty() || endings.contains(suited)) return std::nullopt;
  const std::string& used = *endings.begin();
  return ImageFormat{format.order, used == "f"
                                       ? "float"
                                       : fmt::format("{}signed_int{}", used == "ui" ? "un" : "",
                                                     8 * size_of(format.element().scalar))};
}

void check_image_functions(const Plan& plan) {
  for (const Launch& launch : plan.launches) {
    for (const Argument& argument : launch.arguments) {
      const auto* passed = std::get_if<Argument::BufferName>(&argument.content);
      if (passed == nullptr || passed->image == ImageKind::none) continue;
      const ImageFormat format = buffer_named(plan.buffers, passed->name).image_format();
      const auto uses =
          ProgramCode(plan.programs[launch.program]).uses_of(launch.entry, argument.name);
      if (const auto other = suitable_format(uses, format); other && uses.complete)
        fail(Exit::usage,
             "{0} reads or writes {1} with a function that OpenCL does not define for the format "
             "{2}; give --image {1}={3}",
             launch.entry, passed->name, format.text(), other->text());
    }
  }
}

}  // namespace cldyno
