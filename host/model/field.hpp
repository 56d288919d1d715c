// The fields of a struct. Nested structs are flattened, so every field holds numbers.
#pragma once

#include "model/element.hpp"
#include "model/layout.hpp"

namespace cldyno {

struct Field {
  // A Part is one member on the way to the field, with its array's lengths.
  struct Part {
    std::string name;
    Shape lengths;
  };

  // The declarator names each member with its array's lengths, as in "corners[3].weight".
  static Field declared(const std::string& declarator, ElementType type, std::int64_t offset,
                        Shape strides);

  // A vector's lanes are the last axis of the last part.
  [[nodiscard]] std::vector<Part> parts() const;
  [[nodiscard]] Shape shape() const;
  // Returns the byte offset of each scalar in the struct, in C order.
  [[nodiscard]] Shape offsets() const;

  std::string name;  // "corners.weight"
  std::string declarator;
  ElementType type;
  std::int64_t offset = 0;
  Shape strides;  // in bytes, for each array in the declarator
  // A channel of a packed pixel has only these bits of its scalar.
  std::int64_t first_bit = 0, bits = 0;

  // NOLINTNEXTLINE(*-use-nullptr,*-implicit-bool-conversion): these fire on the generated body
  auto operator<=>(const Field&) const = default;
};

// Splits a declarator, or a designator such as "corners[1].weight". It throws for other text.
std::vector<Field::Part> parts_of(const std::string& declarator);

// Returns "p" for "p.mass", which is how a buffer's field is named, and any other name as it is.
inline std::string owner_of(const std::string& name) { return name.substr(0, name.find('.')); }

}  // namespace cldyno
