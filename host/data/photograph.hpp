// Drawing a buffer whose elements are pixels as they are, where picture.hpp scales its values.
#pragma once

#include "data/picture.hpp"

namespace cldyno {

// Returns whether the buffer has two axes, and is an image or holds colours or 16-bit grey.
bool is_photograph(const Buffer& buffer, const Save& save);
// Throws unless a PNG can hold the photograph.
void check_photograph(const Buffer& buffer);
// `array` holds the buffer's values, in the picture's shape. Real values run from 0 to 1.
Picture photograph(const Buffer& buffer, const Array& array, std::int64_t bits);

}  // namespace cldyno
