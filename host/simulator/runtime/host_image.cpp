#include "simulator/runtime/host_image.hpp"

#include <cmath>

#include "simulator/instrument/image_functions.hpp"

namespace cldyno {
namespace {

using Addressing = ImageSampler::Addressing;

// A coordinate may be any float.
std::int64_t floor_of(double value) {
  return std::abs(value) < 1e15 ? static_cast<std::int64_t>(std::floor(value)) : 0;
}

// Under `clamp` a pixel may lie outside, and then has the border's colour.
std::int64_t addressed(Addressing mode, std::int64_t index, std::int64_t size) {
  if (mode == Addressing::clamp) return index;
  if (mode < Addressing::repeat) return std::clamp<std::int64_t>(index, 0, size - 1);
  const std::int64_t period = mode == Addressing::repeat ? size : 2 * size;
  const std::int64_t within = (index % period + period) % period;
  return within < size ? within : period - 1 - within;
}

}  // namespace

HostImage::HostImage(const Buffer& buffer, ImageKind kind, std::uint64_t pointer)
    : pointer_(pointer),
      type_(buffer.type),
      pixel_bytes_(static_cast<std::size_t>(buffer.type.bytes())),
      sampled_axes_(rank_of(kind) -
                    (kind == ImageKind::line_array || kind == ImageKind::plane_array ? 1 : 0)),
      packed_(buffer.fields),
      unit_(buffer.image_format().is_normalised() ? full_scale(type_.scalar) : 1),
      normalised_(buffer.image_format().is_normalised()),
      grey_(buffer.image_format().order == "luminance" ||
            buffer.image_format().order == "intensity") {
  std::ranges::reverse_copy(buffer.layout.shape, size_.begin());
  for (const char channel : buffer.image_format().channels())
    slots_.push_back(std::string_view("rgba").find(channel));
}

std::uint64_t HostImage::pointer_to(const Pixel& pixel) const {
  std::int64_t index = 0;
  for (std::size_t axis = 3; axis-- > 0;) {
    if (pixel[axis] < 0 || pixel[axis] >= size_[axis]) return 0;
    index = index * size_[axis] + pixel[axis];
  }
  return pointer_ + static_cast<std::size_t>(index) * pixel_bytes_;
}

HostImage::Colour HostImage::decode(const std::byte* pixel) const {
  Colour colour{0, 0, 0, std::ranges::count(slots_, 3) == 0 ? 1.0 : 0.0};
  if (pixel == nullptr) return colour;
  Colour stored{};
  const auto lanes = static_cast<std::size_t>(type_.lanes);
  load(type_.scalar, pixel, 1, std::span(stored).first(lanes));
  for (std::size_t i = 0; i < lanes; ++i) colour[slots_[i]] = stored[i] / unit_;
  for (std::size_t i = 0; i < packed_.size(); ++i) {
    const std::uint64_t most = (std::uint64_t{1} << packed_[i].bits) - 1;
    colour[i] =
        static_cast<double>(static_cast<std::uint64_t>(stored[0]) >> packed_[i].first_bit & most) /
        static_cast<double>(most);
  }
  if (grey_) colour[1] = colour[2] = colour[0];
  return colour;
}

HostImage::Colour HostImage::read(std::uint64_t sampler, Place place, PixelMemory& memory) const {
  const auto mode = static_cast<Addressing>(sampler >> 1 & 7);
  const bool linear = (sampler & 0x20) != 0;
  Pixel nearest{};
  for (std::size_t axis = 0; axis < sampled_axes_; ++axis) {
    place[axis] *= (sampler & 1) != 0 ? static_cast<double>(size_[axis]) : 1;
    nearest[axis] = floor_of(place[axis]);
    place[axis] -= linear ? 0.5 : 0;
  }
  if (mode == Addressing::none && pointer_to(nearest) == 0)
    memory.miss_pixel(pointer_, nearest, false);
  Colour sum{};
  for (std::size_t corner = 0; corner < (linear ? 1U << sampled_axes_ : 1); ++corner) {
    Pixel pixel{};
    double weight = 1;
    for (std::size_t axis = 0; axis < sampled_axes_; ++axis) {
      const auto far = static_cast<std::int64_t>(corner >> axis & 1);
      const double fraction = place[axis] - std::floor(place[axis]);
      pixel[axis] = addressed(mode, floor_of(place[axis]) + far, size_[axis]);
      if (linear) weight *= far != 0 ? fraction : 1 - fraction;
    }
    if (sampled_axes_ < 3)
      pixel[sampled_axes_] =
          std::clamp<std::int64_t>(floor_of(place[sampled_axes_] + 0.5), 0, layers() - 1);
    const std::uint64_t pointer = pointer_to(pixel);
    const Colour colour = decode(pointer != 0 ? memory.read_pixel(pointer, pixel_bytes_) : nullptr);
    for (std::size_t i = 0; i < 4; ++i) sum[i] += weight * colour[i];
  }
  return sum;
}

void HostImage::write(Place place, const Colour& colour, PixelMemory& memory) const {
  const Pixel pixel{floor_of(place[0]), floor_of(place[1]), floor_of(place[2])};
  if (pointer_to(pixel) == 0) return memory.miss_pixel(pointer_, pixel, true);
  const auto level = [](double value, double least, double most) {
    return std::isnan(value) ? 0 : std::clamp(std::rint(value), least, most);
  };
  Colour stored{};
  const auto lanes = static_cast<std::size_t>(type_.lanes);
  for (std::size_t i = 0; i < lanes && packed_.empty(); ++i) {
    stored[i] = colour[slots_[i]] * unit_;
    if (type_.scalar == Scalar::f16 && std::abs(stored[i]) > Half::max) stored[i] *= HUGE_VAL;
    if (is_real(type_.scalar)) continue;
    const double most = full_scale(type_.scalar);
    const bool is_signed =
        type_.scalar == Scalar::i8 || type_.scalar == Scalar::i16 || type_.scalar == Scalar::i32;
    stored[i] = level(stored[i], is_signed ? -most - (normalised_ ? 0 : 1) : 0, most);
  }
  for (std::size_t i = 0; i < packed_.size(); ++i) {
    const double most = std::ldexp(1, static_cast<int>(packed_[i].bits)) - 1;
    stored[0] +=
        std::ldexp(level(colour[i] * most, 0, most), static_cast<int>(packed_[i].first_bit));
  }
  alignas(8) std::array<std::byte, 32> value{};
  store(type_.scalar, std::span(stored).first(lanes), value.data(), 1);
  memory.write_pixel(pointer_to(pixel), std::span(value).first(pixel_bytes_));
}

void HostImage::perform(std::uint32_t number, std::uint64_t sampler, const std::byte* coordinates,
                        std::byte* value, PixelMemory& memory) const {
  const auto function = ImageFunction::numbered(number);
  Place place{};
  load(function.coordinate, coordinates, 1, place);
  Colour colour{};
  switch (function.verb) {
    case ImageVerb::write:
      load(function.value, value, 1, colour);
      return write(place, colour, memory);
    case ImageVerb::read: colour = read(sampler, place, memory); break;
    case ImageVerb::layers: colour[0] = static_cast<double>(layers()); break;
    case ImageVerb::size:
      for (std::size_t axis = function.first_axis; axis < 3; ++axis)
        colour[axis - function.first_axis] = static_cast<double>(size_[axis]);
  }
  // A function that does not suit the image's format may give any value, but must not throw.
  const double most = function.value == Scalar::f16   ? Half::max
                      : function.value == Scalar::f32 ? HUGE_VAL
                                                      : full_scale(function.value);
  for (double& channel : colour) {
    if (!is_real(function.value)) channel = std::isnan(channel) ? 0 : std::trunc(channel);
    channel = std::clamp(channel, function.value == Scalar::u32 ? 0 : -most, most);
  }
  store(function.value, colour, value, 1);
}

}  // namespace cldyno
