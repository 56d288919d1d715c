// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <string>
#include <string_view>

#include "data/array_file.hpp"

namespace cldyno {

constexpr std::string_view npy_magic = "\x93NUMPY";

// Parses a file into a view that points into `bytes`. Complex numbers become a last axis of length
// 2.
ArrayView parse_npy(std::string_view bytes);
// Returns the header that goes before an array's bytes.
std::string npy_header(Scalar scalar, const Shape& shape);
// Returns a whole file with a record array, which has no padding. `structs` has a row of bytes for
// each struct.
std::string npy_records(const std::vector<Field>& fields, const Array& structs);

}  // namespace cldyno
