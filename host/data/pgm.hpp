// Netpbm's grey maps.
#pragma once

#include <string>
#include <string_view>

#include "data/picture.hpp"

namespace cldyno {

// Decodes a binary (P5) or text (P2) file of any depth, and scales it to 8 bits.
Picture decode_pgm(std::string_view bytes);
std::string encode_pgm(const Picture& picture);

}  // namespace cldyno
