// Moving one field's values between structs and an array of its own.
#include "data/fill_source.hpp"

#include <array>
#include <cstring>

namespace cldyno {
namespace {

// Calls copy(offset among the structs, offset among the values, size) for each scalar.
template <class CopyScalar>
void for_each_scalar(const Buffer& buffer, const Field& field, std::int64_t count,
                     const CopyScalar& copy) {
  const Shape offsets = field.offsets();
  const std::int64_t stride = buffer.item_bytes();
  visit_scalar(field.type.scalar, [&]<class T>(T) {
    std::size_t place = 0;
    for (std::int64_t row = 0; row < count; ++row) {
      for (const std::int64_t offset : offsets)
        copy(row * stride + offset, std::exchange(place, place + sizeof(T)), sizeof(T));
    }
  });
}

}  // namespace

void gather_field(const Buffer& buffer, const Field& field, const std::byte* structs,
                  std::int64_t count, std::byte* values) {
  for_each_scalar(buffer, field, count, [&](std::int64_t from, std::size_t to, std::size_t size) {
    std::array<std::uint64_t, 2> word{};
    std::memcpy(word.data(), structs + from, size);
    if (field.bits != 0)
      word[0] = word[0] >> field.first_bit & ((std::uint64_t{1} << field.bits) - 1);
    std::memcpy(values + to, word.data(), size);
  });
}

void scatter_field(const Buffer& buffer, const Field& field, const std::byte* values,
                   std::int64_t count, std::byte* structs) {
  for_each_scalar(buffer, field, count, [&](std::int64_t to, std::size_t from, std::size_t size) {
    std::memcpy(structs + to, values + from, size);
  });
}

Array field_values(const Buffer& buffer, const Field& field, const Array& structs) {
  Array values(field.type.scalar, field_buffer(buffer, field).layout.shape);
  gather_field(buffer, field, structs.at(0), buffer.item_count(), values.at(0));
  return values;
}

}  // namespace cldyno
