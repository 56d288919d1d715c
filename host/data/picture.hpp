// Pictures, and drawing an array as one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/array.hpp"
#include "model/plan.hpp"

namespace cldyno {

struct Picture {
  std::int64_t width = 0, height = 0;
  std::int64_t channels = 1;  // grey, grey and alpha, RGB or RGBA
  std::vector<std::uint8_t> pixels;
  std::string notice;     // how the pixels relate to the file or array that they came from
  std::int64_t bits = 8;  // per channel; of 16, the high byte comes first
};

void check_drawable(const Buffer& buffer, const Save& save);
// Draws an array. A 2D array of bytes is drawn as it is. Other values are scaled, and with `colour`
// data of both signs runs from blue through white to red. For a volume, the plane that `save` names
// is drawn.
Picture draw(const Array& array, const Save& save, bool colour);

// Subsamples an 8-bit picture, so that no side has more than `longest` pixels.
Picture shrunk(const Picture& picture, std::int64_t longest);

// Decodes a binary (P5) or text (P2) file of any depth, and scales it to 8 bits.
Picture decode_pgm(std::string_view bytes);
std::string encode_pgm(const Picture& picture);

constexpr std::string_view png_magic = "\x89PNG";

// Decodes any PNG to 8-bit grey, or `in_colour` to its own channels of 8 or 16 bits. Stored values
// are taken as they are, with no gamma correction.
Picture decode_png(std::string_view bytes, bool in_colour = false);
std::string encode_png(const Picture& picture);

// Returns whether the buffer has two axes, and is an image or holds colours or 16-bit grey.
bool is_photograph(const Buffer& buffer, const Save& save);
// Throws unless a PNG can hold the photograph.
void check_photograph(const Buffer& buffer);
// `array` holds the buffer's values, in the picture's shape. Real values run from 0 to 1.
Picture photograph(const Buffer& buffer, const Array& array, std::int64_t bits);

}  // namespace cldyno
