// The form in which an output is compared: as it is, as its sum, or sorted. A buffer of structs or
// of packed pixels is compared as one buffer for each field. That leaves out the padding, and gives
// each field its own type and tolerance.
#pragma once

#include "worker/device/buffer_reader.hpp"

namespace cldyno {

// Returns the description of a buffer's compared form.
Buffer compared_buffer(Match match, const Buffer& buffer);
// Returns the compared form of an array of the buffer's values, which may be in another real type.
// Vectors and structs are sorted whole.
Array compared_array(Match match, const Buffer& buffer, const Array& values);
// Returns a reader of the buffer's compared form.
BufferReader compared_reader(Match match, const Buffer& buffer, const BufferReader& read);

using Arrays = std::map<std::string, Array>;

// Returns the buffers, followed by the field_buffer() of each of their fields.
std::vector<Buffer> with_field_buffers(std::vector<Buffer> buffers);

// Adds a buffer's values to `arrays`: under its own name, or under those of its fields.
void add_by_field(const Plan& plan, const Buffer& buffer, const Array& values, Arrays& arrays);

// Returns a reader that can also read the fields of these buffers. It refers to `read`.
BufferReader field_reader(const Plan& plan, const std::vector<Buffer>& buffers,
                          const BufferReader& read);

}  // namespace cldyno
