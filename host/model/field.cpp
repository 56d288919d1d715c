#include "model/field.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

std::vector<Field::Part> parts_of(const std::string& declarator) {
  std::vector<Field::Part> parts(1);
  for (std::size_t at = 0; at < declarator.size(); ++at) {
    if (declarator[at] == '.') {
      parts.emplace_back();
    } else if (declarator[at] != '[') {
      parts.back().name += declarator[at];
    } else {
      const auto close = declarator.find(']', at);
      const std::int64_t length =
          whole_number(declarator.substr(at + 1, close - at - 1)).value_or(-1);
      if (close == std::string::npos || length < 0)
        fail(Exit::usage, "'{}' is no field; write one such as mass, inner.x or corners[2].x",
             declarator);
      parts.back().lengths.push_back(length);
      at = close;
    }
  }
  return parts;
}

Field Field::declared(const std::string& declarator, ElementType type, std::int64_t offset,
                      Shape strides) {
  return {join(names_of(parts_of(declarator)), "."), declarator, type, offset, std::move(strides)};
}

std::vector<Field::Part> Field::parts() const {
  auto all = parts_of(declarator);
  if (type.lanes > 1) all.back().lengths.push_back(type.lanes);
  return all;
}

Shape Field::shape() const {
  Shape lengths;
  for (const Part& part : parts()) append(lengths, part.lengths);
  return lengths;
}

Shape Field::offsets() const {
  Shape all{offset};
  const Shape lengths = shape();
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    const std::int64_t stride = axis < strides.size() ? strides[axis] : size_of(type.scalar);
    for (const std::int64_t start : std::exchange(all, {})) {
      for (std::int64_t i = 0; i < lengths[axis]; ++i) all.push_back(start + i * stride);
    }
  }
  return all;
}

}  // namespace cldyno
