// The types of buffer elements and kernel arguments, under their OpenCL C names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/expression.hpp"
#include "support/half.hpp"

namespace cldyno {

// `extended` is the host's long double. Only references use it.
enum class Scalar { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64, extended };

// Calls `visitor` with a zero of the C++ type.
template <class Visitor>
auto visit_scalar(Scalar scalar, const Visitor& visitor) {
  switch (scalar) {
    case Scalar::i8: return visitor(std::int8_t{});
    case Scalar::u8: return visitor(std::uint8_t{});
    case Scalar::i16: return visitor(std::int16_t{});
    case Scalar::u16: return visitor(std::uint16_t{});
    case Scalar::i32: return visitor(std::int32_t{});
    case Scalar::u32: return visitor(std::uint32_t{});
    case Scalar::i64: return visitor(std::int64_t{});
    case Scalar::u64: return visitor(std::uint64_t{});
    case Scalar::f16: return visitor(Half{});
    case Scalar::f32: return visitor(0.0F);
    case Scalar::f64: return visitor(0.0);
    case Scalar::extended: break;
  }
  return visitor(0.0L);
}

std::int64_t size_of(Scalar scalar);
bool is_real(Scalar scalar);
std::string name_of(Scalar scalar);

struct ElementType {
  Scalar scalar = Scalar::f32;
  std::int64_t lanes = 1;

  // A vector of three lanes takes the space of four.
  [[nodiscard]] std::int64_t slots() const { return lanes == 3 ? 4 : lanes; }
  [[nodiscard]] std::int64_t bytes() const { return size_of(scalar) * slots(); }
  [[nodiscard]] std::string name() const;
  // NOLINTNEXTLINE(*-use-nullptr,*-implicit-bool-conversion): these fire on the generated body
  auto operator<=>(const ElementType&) const = default;
};

// Returns every scalar and vector type of OpenCL C that a buffer can hold.
std::vector<ElementType> element_types();
// Parses a type name such as "float", "uchar16" or "unsigned int".
std::optional<ElementType> parse_element_type(std::string_view name);

// Reads every `stride`th scalar at `source`.
void load(Scalar scalar, const std::byte* source, std::int64_t stride, std::span<double> values);
// Writes every `stride`th scalar at `target`. A value that the type can't hold is an Error.
void store(Scalar scalar, std::span<const double> values, std::byte* target, std::int64_t stride);
// Returns the bytes of one value, exactly even for 64-bit integers. It throws if the type cannot
// hold the value.
std::vector<std::uint8_t> encode(Scalar scalar, Number value);
// Returns the bytes of one element. A list gives a vector's lanes, and a single value fills them
// all.
std::vector<std::uint8_t> encode(ElementType type, const Expression& value, const Lookup& lookup);

}  // namespace cldyno
