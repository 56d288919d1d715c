#include "model/plan.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

Shape Buffer::file_shape() const {
  Shape shape = layout.shape;
  if (type.lanes > 1) shape.push_back(type.lanes);
  return shape;
}

Shape piece_counts(const Launch& launch) {
  Shape counts(launch.global.size(), 1);
  for (std::size_t axis = 0; axis < launch.piece.size(); ++axis)
    counts[axis] = (launch.global[axis] - 1) / launch.piece[axis] + 1;
  return counts;
}

bool takes_buffer(const std::vector<Launch>& launches, const std::string& name) {
  for (const Launch& launch : launches) {
    for (const Argument& argument : launch.arguments) {
      if (argument.kind == Argument::Kind::buffer && argument.name == name) return true;
    }
  }
  return false;
}

Shape picture_shape(const Plan& plan, const Buffer& buffer) {
  Shape shape = buffer.layout.shape;
  for (const Launch& launch : plan.launches) {
    if (buffer.layout.shape == Shape{count_of(launch.global)})
      shape.assign(launch.global.rbegin(), launch.global.rend());
  }
  return shape;
}

const Buffer& buffer_named(const std::vector<Buffer>& buffers, const std::string& name) {
  if (const Buffer* buffer = find_named(buffers, name)) return *buffer;
  fail(Exit::usage, "there is no buffer '{}'{}", name, suggestion(name, names_of(buffers)));
}

}  // namespace cldyno
