#include "model/plan.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

std::vector<std::string> compared_outputs(const Plan& plan) {
  std::vector<std::string> names;
  for (const VerificationRun& run : plan.verifications) {
    for (const std::string& name : run.expected.empty() ? plan.outputs : names_of(run.expected)) {
      if (!contains(names, name)) names.push_back(name);
    }
  }
  return names;
}

Criterion criterion_of(const Plan& plan, const std::string& output) {
  const auto found = plan.criteria.find(owner_of(output));
  Criterion criterion = found != plan.criteria.end() ? found->second : Criterion();
  if (const auto own = plan.criteria.find(output); own != plan.criteria.end())
    criterion = {criterion.match, own->second.rtol, own->second.atol};
  if (criterion.match == Match::unordered && output != owner_of(output))
    criterion.match = Match::each;
  return criterion;
}

Buffer converted_to(Buffer buffer, Scalar scalar) {
  buffer.fill.computed_as = buffer.fill.computed_as.value_or(buffer.type.scalar);
  buffer.type.scalar = scalar;
  return buffer;
}

std::vector<std::uint8_t> Argument::bytes_in(std::int64_t step) const {
  if (const auto* fixed = std::get_if<Bytes>(&content)) return fixed->bytes;
  const auto* changing = std::get_if<PerStep>(&content);
  if (changing == nullptr) return {};
  return located(name, [&] {
    return encode(changing->type, changing->expression, [step](auto&) { return step; });
  });
}

const std::string* Argument::buffer() const {
  const auto* passed = std::get_if<BufferName>(&content);
  return passed != nullptr ? &passed->name : nullptr;
}

std::int64_t Argument::local_bytes() const {
  const auto* memory = std::get_if<LocalMemory>(&content);
  return memory != nullptr ? memory->bytes : 0;
}

Shape Buffer::file_shape() const {
  Shape shape = layout.shape;
  if (type.lanes > 1) shape.push_back(type.lanes);
  return shape;
}

Shape Buffer::position_of(std::int64_t offset) const {
  Shape position = layout.position(offset / type.lanes);
  if (type.lanes > 1) position.push_back(offset % type.lanes);
  return position;
}

Shape piece_counts(const Launch& launch) {
  Shape counts(launch.global.size(), 1);
  for (std::size_t axis = 0; axis < launch.piece.size(); ++axis)
    counts[axis] = (launch.global[axis] - 1) / launch.piece[axis] + 1;
  return counts;
}

Shape likely_local_size(const Launch& launch) {
  Shape local = launch.local;
  std::int64_t room = 256;
  for (std::size_t axis = local.size(); axis < launch.global.size(); ++axis) {
    std::int64_t size = room;
    while (launch.global[axis] % size != 0) --size;
    room /= local.emplace_back(size);
  }
  return local;
}

std::vector<std::string> entries_of(const std::vector<Launch>& launches, std::size_t program) {
  std::vector<std::string> entries;
  for (const Launch& launch : launches) {
    if (launch.program == program && !launch.entry.empty() && !contains(entries, launch.entry))
      entries.push_back(launch.entry);
  }
  return entries;
}

const Launch* main_launch(const Plan& plan) {
  const auto found = std::ranges::find_if(plan.launches, [](const Launch& launch) {
    return launch.program == 0 && launch.when == When::each_step;
  });
  return found != plan.launches.end() ? &*found : nullptr;
}

Shape fold_of(const Plan& plan) {
  for (const Buffer& buffer : plan.buffers) {
    if (!buffer.layout.fold.empty()) return buffer.layout.fold;
  }
  return {};
}

bool takes_buffer(const std::vector<Launch>& launches, const std::string& name) {
  for (const Launch& launch : launches) {
    for (const Argument& argument : launch.arguments) {
      if (argument.buffer() != nullptr && *argument.buffer() == name) return true;
    }
  }
  return false;
}

ImageKind image_kind(const Plan& plan, const std::string& name) {
  const auto names = contains(plan.swap, name) ? plan.swap : std::vector{name};
  for (const Launch& launch : plan.launches) {
    for (const Argument& argument : launch.arguments) {
      const auto* passed = std::get_if<Argument::BufferName>(&argument.content);
      if (passed != nullptr && passed->image != ImageKind::none && contains(names, passed->name))
        return passed->image;
    }
  }
  return ImageKind::none;
}

Buffer field_buffer(const Buffer& owner, const Field& field) {
  Shape shape = owner.record.empty() ? owner.layout.shape : Shape{owner.item_count()};
  if (const std::int64_t count = count_of(field.shape()); count > 1) shape.push_back(count);
  Buffer buffer{owner.name + "." + field.name, {field.type.scalar}, make_layout(shape), {}};
  buffer.format = owner.format;
  for (const Fill& fill : owner.fill.fields) {
    if (fill.field == field.name) buffer.fill = fill;
  }
  return buffer;
}

Shape picture_shape(const Plan& plan, const Buffer& buffer) {
  Shape shape = buffer.layout.shape;
  for (const Launch& launch : plan.launches) {
    if (buffer.layout.shape == Shape{count_of(launch.global)})
      shape.assign(launch.global.rbegin(), launch.global.rend());
  }
  return shape;
}

std::vector<Buffer> with_margins(std::vector<Buffer> buffers) {
  for (Buffer& buffer : buffers) buffer.layout = buffer.layout.with_margin();
  return buffers;
}

const Buffer& buffer_named(const std::vector<Buffer>& buffers, const std::string& name) {
  if (const Buffer* buffer = find_named(buffers, name)) return *buffer;
  fail(Exit::usage, "there is no buffer '{}'{}", name, suggestion(name, names_of(buffers)));
}

std::int64_t launches_per_event(const Plan& plan, double step_seconds) {
  // The time limit and the progress line need an event now and then.
  constexpr double interval_seconds = 4e-3;
  constexpr double fewest = 8;
  constexpr double most = 256;
  if (step_seconds <= 0 || !plan.placement.opencl || plan.placement.end_to_end ||
      plan.placement.out_of_order || plan.each_command)
    return 1;
  double launches = 0;
  for (const Launch& launch : plan.launches)
    launches +=
        launch.when == When::each_step ? static_cast<double>(count_of(piece_counts(launch))) : 0;
  const double count = std::min(interval_seconds * launches / step_seconds, most);
  return count < fewest ? 1 : static_cast<std::int64_t>(count);
}

}  // namespace cldyno
