// Judging a buffer of structs or of packed pixels as one buffer for each field. That leaves out the
// padding, and gives each field its own type and tolerance.
#pragma once

#include "worker/server/buffer_reader.hpp"
#include "worker/server/expected_outputs.hpp"

namespace cldyno {

// Returns the buffers, followed by the field_buffer() of each of their fields.
std::vector<Buffer> with_field_buffers(std::vector<Buffer> buffers);

// Adds a buffer's values to `arrays`: under its own name, or under those of its fields.
void add_by_field(const Plan& plan, const Buffer& buffer, const Array& values, Arrays& arrays);

// Returns a reader that can also read the fields of these buffers. It refers to `read`.
BufferReader field_reader(const Plan& plan, const std::vector<Buffer>& buffers,
                          const BufferReader& read);

}  // namespace cldyno
