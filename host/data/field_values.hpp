// Moving one field's values between structs and an array of its own.
#pragma once

#include "model/array.hpp"
#include "model/plan.hpp"

namespace cldyno {

// Both take `count` structs, or packed pixels, of the buffer. `values` has a row for each.
void gather_field(const Buffer& buffer, const Field& field, const std::byte* structs,
                  std::int64_t count, std::byte* values);
void scatter_field(const Buffer& buffer, const Field& field, const std::byte* values,
                   std::int64_t count, std::byte* structs);

// Returns the field's values in the shape of its field_buffer(). `structs` is the whole buffer.
Array field_values(const Buffer& buffer, const Field& field, const Array& structs);

}  // namespace cldyno
