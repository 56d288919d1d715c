// Netpbm's grey maps.
#include "data/picture.hpp"

#include <algorithm>
#include <charconv>

#include "support/error.hpp"

namespace cldyno {
namespace {

[[noreturn]] void damaged_pgm(std::string_view what) {
  fail(Exit::usage, "the PGM is damaged: {}; export it again", what);
}

// Removes the next number from `rest`, with the white space and comments before it, and returns it.
std::int64_t take_number(std::string_view& rest, std::string_view what, std::int64_t low,
                         std::int64_t high) {
  for (;;) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t\r\n\v\f")));
    if (!rest.starts_with('#')) break;
    rest.remove_prefix(std::min(rest.size(), rest.find_first_of("\r\n")));
  }
  std::int64_t value = -1;
  const char* end = std::from_chars(rest.data(), rest.data() + rest.size(), value).ptr;
  if (value < low || value > high) {
    damaged_pgm(fmt::format("{} is missing, or not from {} to {}", what, low, high));
  }
  rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
  return value;
}

std::int64_t take_bytes(std::string_view& rest, std::int64_t count) {
  std::int64_t value = 0;
  for (; count > 0; --count, rest.remove_prefix(1)) {
    value = value << 8 | static_cast<unsigned char>(rest.front());
  }
  return value;
}

}  // namespace

Picture decode_pgm(std::string_view bytes) {
  if (!bytes.starts_with("P5") && !bytes.starts_with("P2"))
    fail(Exit::usage, "this is not a PGM picture; convert it to one");
  const bool binary = bytes.starts_with("P5");
  std::string_view rest = bytes.substr(2);
  Picture picture;
  picture.width = take_number(rest, "the width", 1, 1 << 30);
  picture.height = take_number(rest, "the height", 1, 1 << 30);
  const std::int64_t white = take_number(rest, "the maximum value", 1, 65535);
  const std::int64_t count = picture.width * picture.height;
  const std::int64_t pixel_bytes = binary && white > 255 ? 2 : 1;
  // One white-space character ends the header, but writers on Windows put two.
  if (rest.starts_with("\r\n") && std::ssize(rest) > count * pixel_bytes + 1) rest.remove_prefix(1);
  if (!rest.empty()) rest.remove_prefix(1);
  if (std::ssize(rest) < count * pixel_bytes) {
    damaged_pgm(fmt::format("{} x {} pixels need {} bytes, and it has {}", picture.width,
                            picture.height, count * pixel_bytes, rest.size()));
  }
  picture.pixels.resize(static_cast<std::size_t>(count));
  for (std::uint8_t& pixel : picture.pixels) {
    const auto value =
        binary ? take_bytes(rest, pixel_bytes) : take_number(rest, "a pixel", 0, white);
    if (value > white) damaged_pgm(fmt::format("a pixel is above its maximum value, {}", white));
    pixel = static_cast<std::uint8_t>(white == 255 ? value : (value * 255 + white / 2) / white);
  }
  if (white != 255) picture.notice = fmt::format("values up to {} to 8 bits", white);
  return picture;
}

std::string encode_pgm(const Picture& picture) {
  std::string bytes = fmt::format("P5\n{} {}\n255\n", picture.width, picture.height);
  return bytes.append(picture.pixels.begin(), picture.pixels.end());
}

}  // namespace cldyno
