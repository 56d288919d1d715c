// Drawing a buffer whose elements are pixels as they are, where picture.hpp scales its values.
#include "data/picture.hpp"

#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

void add_level(double value, Picture& picture) {
  const double clipped = value > 0 ? std::min(value, 1.0) : 0;
  if (clipped != value)
    picture.notice = "values from 0 (black) to 1 (white); those beyond are clipped";
  const auto level = std::lround(clipped * (picture.bits == 8 ? 255 : 65535));
  if (picture.bits == 16) picture.pixels.push_back(static_cast<std::uint8_t>(level >> 8));
  picture.pixels.push_back(static_cast<std::uint8_t>(level));
}

}  // namespace

bool is_photograph(const Buffer& buffer, const Save& save) {
  const std::int64_t lanes = buffer.type.lanes;
  return (save.picture_shape.empty() ? buffer.layout.shape : save.picture_shape).size() == 2 &&
         buffer.record.empty() &&
         (buffer.format || lanes == 3 || lanes == 4 || buffer.type == ElementType{Scalar::u16});
}

void check_photograph(const Buffer& buffer) {
  const Scalar scalar = buffer.type.scalar;
  if (buffer.fields.empty() && (scalar == Scalar::u8 || scalar == Scalar::u16 || is_real(scalar)))
    return;
  fail(Exit::usage, "a PNG cannot hold {}, whose pixels are {}; save it as .npy", buffer.name,
       buffer.format ? buffer.format->text() : buffer.type.name());
}

Picture photograph(const Buffer& buffer, const Array& array, std::int64_t bits) {
  const std::int64_t lanes = buffer.type.lanes;
  const std::string stored = buffer.format
                                 ? buffer.format->channels()
                                 : std::string("rgba").substr(0, static_cast<std::size_t>(lanes));
  const std::string shown = lanes == 1 || stored == "ra" ? stored
                            : contains(stored, 'a')      ? "rgba"
                                                         : "rgb";
  Picture picture{array.shape[1], array.shape[0], std::ssize(shown), {}, {}, bits};
  const double unit = is_real(array.scalar) ? 1 : full_scale(array.scalar);

  std::vector<double> row(static_cast<std::size_t>(picture.width * lanes));
  for (std::int64_t y = 0; y < picture.height; ++y) {
    load(array.scalar, array.at(y * std::ssize(row)), 1, row);
    for (std::size_t first = 0; first < row.size(); first += stored.size()) {
      for (const char channel : shown) {
        const double value =
            contains(stored, channel) ? row[first + stored.find(channel)] / unit : 0;
        add_level(value, picture);
      }
    }
  }
  return picture;
}

}  // namespace cldyno
