// A dense array in host memory, in C order.
#pragma once

#include <utility>

#include "model/element.hpp"
#include "model/layout.hpp"
#include "support/pages.hpp"

namespace cldyno {

struct Array {
  Scalar scalar = Scalar::f32;
  Shape shape;
  Pages memory;

  Array() = default;
  Array(Scalar type, Shape axes)
      : scalar(type),
        shape(std::move(axes)),
        memory(static_cast<std::size_t>(count_of(shape) * size_of(type))) {}

  [[nodiscard]] std::byte* at(std::int64_t index) const {
    return memory.bytes().data() + index * size_of(scalar);
  }
};

}  // namespace cldyno
