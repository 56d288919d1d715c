// PNG, through libpng.
#pragma once

#include <string>
#include <string_view>

#include "data/picture.hpp"

namespace cldyno {

constexpr std::string_view png_magic = "\x89PNG";

// Decodes any PNG to 8-bit grey, or `in_colour` to its own channels of 8 or 16 bits. Stored values
// are taken as they are, with no gamma correction.
Picture decode_png(std::string_view bytes, bool in_colour = false);
std::string encode_png(const Picture& picture);

}  // namespace cldyno
