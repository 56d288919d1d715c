// The form in which an output is compared: as it is, as its sum, or sorted.
#pragma once

#include "worker/server/buffer_reader.hpp"

namespace cldyno {

// Returns the description of a buffer's compared form.
Buffer compared_buffer(Match match, const Buffer& buffer);
// Returns the compared form of an array of the buffer's values, which may be in another real type.
// Vectors and structs are sorted whole.
Array compared_array(Match match, const Buffer& buffer, const Array& values);
// Returns a reader of the buffer's compared form.
BufferReader compared_reader(Match match, const Buffer& buffer, const BufferReader& read);

}  // namespace cldyno
