#include "data/picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "support/error.hpp"

namespace cldyno {
namespace {

std::size_t axis_of(const Save& save) { return std::string_view("zyx").find(save.slice_axis); }

// Returns the plane at `position` on `axis`, and sets the picture's width and height to match.
std::vector<double> plane(const Array& array, std::size_t axis, std::int64_t position,
                          Picture& picture) {
  Shape shape = array.shape;
  shape.insert(shape.begin(), 3 - shape.size(), 1);
  const Shape strides{shape[1] * shape[2], shape[2], 1};
  const std::size_t down = axis == 0 ? 1 : 0;
  const std::size_t across = axis == 2 ? 1 : 2;
  picture.height = shape[down];
  picture.width = shape[across];
  std::vector<double> values(static_cast<std::size_t>(picture.height * picture.width));
  for (std::int64_t row = 0; row < picture.height; ++row) {
    load(array.scalar, array.at(position * strides[axis] + row * strides[down]), strides[across],
         {values.data() + row * picture.width, static_cast<std::size_t>(picture.width)});
  }
  return values;
}

std::int64_t strongest_plane(const Array& array, std::size_t axis) {
  std::vector<double> energies;
  Picture unused;
  for (std::int64_t position = 0; position < array.shape[axis]; ++position) {
    const auto values = plane(array, axis, position, unused);
    energies.push_back(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  }
  return std::ranges::max_element(energies) - energies.begin();
}

// Returns the 99.5th percentile of the non-zero magnitudes. Without clipping, a few strong points,
// such as a source, would leave the rest of a wave field blank.
double clip_level(std::vector<double> values) {
  std::erase(values, 0.0);
  for (double& value : values) value = std::abs(value);
  const auto level = values.begin() + std::ssize(values) * 995 / 1000;
  std::ranges::nth_element(values, level);
  return *level;
}

void shade(std::vector<double> values, bool colour, Picture& picture) {
  std::ranges::replace_if(
      values, [](double value) { return !std::isfinite(value); }, 0.0);
  auto [low, high] = std::ranges::minmax(values);
  const bool both_signs = low < 0 && high > 0;
  bool clipped = false;
  if (both_signs) {
    const double strongest = std::max(high, -low);
    high = clip_level(values);
    clipped = high < strongest;
    low = -high;
  }
  picture.channels = both_signs && colour ? 3 : 1;
  picture.notice += fmt::format("values from {:.3g} ({}) to {:.3g} ({})", low,
                                picture.channels == 3 ? "blue" : "black", high,
                                picture.channels == 3 ? "red" : "white");
  if (clipped) picture.notice += "; the strongest 0.5% are clipped";
  constexpr std::array<double, 3> blue{30, 75, 165};
  constexpr std::array<double, 3> red{180, 25, 35};
  for (const double value : values) {
    const double level = high > low ? std::clamp((value - low) / (high - low), 0.0, 1.0) : 0;
    if (picture.channels == 1) {
      picture.pixels.push_back(static_cast<std::uint8_t>(std::lround(255 * level)));
      continue;
    }
    for (const double full : value < 0 ? blue : red) {
      const double tint = std::lerp(255.0, full, std::abs(2 * level - 1));
      picture.pixels.push_back(static_cast<std::uint8_t>(std::lround(tint)));
    }
  }
}

}  // namespace

void check_drawable(const Buffer& buffer, const Save& save) {
  const Shape& shape = save.picture_shape.empty() ? buffer.layout.shape : save.picture_shape;
  if (shape.size() < 2 || buffer.type.lanes > 1) {
    fail(Exit::usage, "{} is not a picture: it holds {} in shape {}; save it as .npy", buffer.name,
         buffer.type.name(), to_text(shape));
  }
  if (shape.size() == 3 && save.slice_position >= shape[axis_of(save)]) {
    fail(Exit::usage, "--slice {0}={1} is outside {2}; {0} runs from 0 to {3}", save.slice_axis,
         save.slice_position, buffer.name, shape[axis_of(save)] - 1);
  }
}

Picture draw(const Array& array, const Save& save, bool colour) {
  Picture picture;
  if (array.shape.size() == 2 && array.scalar == Scalar::u8) {
    const auto* pixels = array.memory.as<std::uint8_t>();
    return {array.shape[1], array.shape[0], 1, {pixels, pixels + count_of(array.shape)}, {}};
  }
  std::size_t axis = 0;
  std::int64_t position = 0;
  if (array.shape.size() == 3) {
    axis = axis_of(save);
    position = save.slice_position >= 0 ? save.slice_position : strongest_plane(array, axis);
    picture.notice = fmt::format("the plane {}={}, ", save.slice_axis, position);
  }
  shade(plane(array, axis, position, picture), colour, picture);
  return picture;
}

Picture shrunk(const Picture& picture, std::int64_t longest) {
  const std::int64_t step = (std::max(picture.width, picture.height) + longest - 1) / longest;
  Picture small{(picture.width + step - 1) / step,
                (picture.height + step - 1) / step,
                picture.channels,
                {},
                picture.notice};
  for (std::int64_t y = 0; y < picture.height; y += step) {
    for (std::int64_t x = 0; x < picture.width; x += step) {
      const auto pixel = picture.pixels.begin() + (y * picture.width + x) * picture.channels;
      small.pixels.insert(small.pixels.end(), pixel, pixel + picture.channels);
    }
  }
  return small;
}

}  // namespace cldyno
