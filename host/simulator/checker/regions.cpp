#include "simulator/checker/regions.hpp"

#include <cstring>

#include "data/fill.hpp"
#include "model/folding.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Returns the size of what the kernel takes the memory to hold, or 0 if that is not known.
std::int64_t element_bytes_of(const Parameter* parameter) {
  if (parameter == nullptr) return 0;
  const auto type = parse_element_type(parameter->type);
  return type ? type->bytes() : parameter->struct_bytes;
}

const Parameter* parameter_of(const Plan& plan, const Launch& launch, const Argument& argument) {
  const Entry* entry = find_named(plan.programs[launch.program].signature, launch.entry);
  const auto place = static_cast<std::size_t>(&argument - launch.arguments.data());
  return entry != nullptr && place < entry->parameters.size() ? &entry->parameters[place] : nullptr;
}

bool may_write(const Plan& plan, const Launch& launch, const std::string& buffer) {
  return std::ranges::any_of(launch.arguments, [&](const Argument& argument) {
    const Parameter* parameter = parameter_of(plan, launch, argument);
    return argument.buffer() != nullptr && *argument.buffer() == buffer &&
           (parameter == nullptr ||
            (!parameter->read_only && parameter->space != Parameter::Space::constant));
  });
}

}  // namespace

LazyBuffer::LazyBuffer(std::int64_t bytes, Executor::Visitor fill)
    : pages_(static_cast<std::size_t>(bytes)),
      fill_(std::move(fill)),
      filled_(static_cast<std::size_t>(bytes >> part_bits) + 1) {
  for (auto& part : filled_) part.store(!fill_, std::memory_order_relaxed);
}

// A folded buffer can only be filled in order.
LazyBuffer LazyBuffer::of(const Plan& plan, const Buffer& buffer) {
  const Executor::Visitor fill = filler(plan.buffers, buffer.name);
  if (buffer.layout.fold.empty()) return LazyBuffer(buffer.bytes(), fill);
  LazyBuffer whole(buffer.bytes());
  folding(buffer, fill, [](const auto& work) { work(); })(0, whole.bytes());
  return whole;
}

void LazyBuffer::fill(std::int64_t offset, std::int64_t count) {
  static std::mutex one_at_a_time;  // a fill uses parallel_for
  const std::lock_guard lock(one_at_a_time);
  for (auto part = offset >> part_bits; part <= (offset + count - 1) >> part_bits; ++part) {
    if (is_part_filled(part)) continue;
    const auto rest = bytes().subspan(static_cast<std::size_t>(part << part_bits));
    fill_(part << part_bits, rest.first(std::min<std::size_t>(rest.size(), 1 << part_bits)));
    filled_[static_cast<std::size_t>(part)] = true;
  }
}

LaunchArrays::LaunchArrays(const HostCode& code, const Plan& plan, const Launch& launch,
                           Buffers& buffers, std::map<std::size_t, LazyBuffer>& variables,
                           ShadowRoom* room)
    : regions(1), arguments_(launch.arguments.data()), room_(room) {
  for (const CodeVariable& variable : code.guarded.variables) {
    const std::size_t number = regions.size() - 1;
    CheckedArray& region =
        regions.emplace_back(CheckedArray{variable.bytes, variable.space, variable.read_only});
    region.name = variable.name;
    region.extents = variable.extents;
    if (variable.space == AddressSpace::private_memory) {
      const auto size = static_cast<std::uint64_t>(std::min<std::int64_t>(variable.bytes, 128));
      region.start = aligned_size(frame_bytes, static_cast<std::int64_t>(std::bit_ceil(size)));
      frame_bytes = region.start + variable.bytes;
    } else if (variable.space != AddressSpace::local) {
      const auto [known, is_new] = variables.try_emplace(number, variable.bytes);
      region.buffer = &known->second;
      if (is_new)
        std::memcpy(region.buffer->bytes().data(), code.initial_value(number),
                    region.buffer->bytes().size());
      if (!variable.read_only) region.shadow = shadow_of(*region.buffer);
    }
  }
  frame_bytes = aligned_size(frame_bytes, 128);
  first_argument_ = regions.size();
  for (const Argument& argument : launch.arguments) add_argument(plan, launch, argument, buffers);
}

void LaunchArrays::add_argument(const Plan& plan, const Launch& launch, const Argument& argument,
                                Buffers& buffers) {
  CheckedArray& region =
      regions.emplace_back(CheckedArray{argument.local_bytes(), AddressSpace::local});
  region.name = argument.name;
  const Parameter* parameter = parameter_of(plan, launch, argument);
  std::int64_t element_bytes = element_bytes_of(parameter);
  if (const auto* passed = std::get_if<Argument::BufferName>(&argument.content)) {
    const Buffer& buffer = buffer_named(plan.buffers, passed->name);
    const bool is_constant = parameter != nullptr && parameter->space == Parameter::Space::constant;
    region.space = is_constant ? AddressSpace::constant : AddressSpace::global;
    region.start = passed->offset_bytes;
    region.bytes = buffer.bytes() - region.start;
    region.buffer = &buffers.at(passed->name);
    region.read_only = !may_write(plan, launch, passed->name);
    if (!region.read_only) region.shadow = shadow_of(*region.buffer);
    region.is_image = passed->image != ImageKind::none;
    if (region.is_image) region.extents = buffer.layout.shape;
    if (element_bytes == 0) element_bytes = buffer.item_bytes();
  }
  if (!region.is_image && element_bytes != 0 && region.bytes % element_bytes == 0)
    region.extents = {region.bytes / element_bytes};
}

// Two pointers to one buffer must be equal.
std::uint64_t LaunchArrays::pointer_for(const Argument& argument) const {
  const std::size_t own = first_argument_ + static_cast<std::size_t>(&argument - arguments_);
  const auto key = [&](std::size_t number) {
    const CheckedArray& region = regions[number];
    return std::tie(region.buffer, region.start, region.space, region.is_image);
  };
  std::size_t first = regions[own].buffer != nullptr ? first_argument_ : own;
  while (key(first) != key(own)) ++first;
  return TaggedPointer::to(first);
}

Shadow* LaunchArrays::shadow_of(const LazyBuffer& buffer) {
  if (room_ == nullptr) return nullptr;
  return &shadows_.try_emplace(&buffer, std::ssize(buffer.bytes()), room_).first->second;
}

}  // namespace cldyno
