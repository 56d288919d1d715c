// Pictures, and drawing an array as one.
#pragma once

#include <cstdint>
#include <string>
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

}  // namespace cldyno
