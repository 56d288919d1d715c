#include "planner/arguments.hpp"

#include <cstring>

#include "planner/geometry.hpp"
#include "planner/variables.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

Argument bind_buffer(const Device& device, const Parameter& parameter, const std::string& name,
                     Plan& plan) {
  Buffer* buffer = find_named(plan.buffers, name);
  if (buffer == nullptr) {
    fail(Exit::usage, "arguments are bound by name, and the workload has no such buffer{}",
         suggestion(name, names_of(plan.buffers)));
  }
  // Vectors are fine, and any integer type for another, as when a word holds four pixels.
  const auto declared = parse_element_type(parameter.type);
  if (declared && declared->scalar != buffer->type.scalar &&
      (is_real(declared->scalar) || is_real(buffer->type.scalar))) {
    fail(Exit::usage, "it points to {}, but the buffer holds {}; change the declaration",
         parameter.type, buffer->type.name());
  }
  if (!buffer->record.empty() && parameter.struct_bytes != 0 &&
      parameter.struct_bytes != buffer->layout.nx * buffer->type.bytes()) {
    fail(Exit::usage,
         "a {} has {} bytes on this device, but a row of the buffer has {}; correct its shape",
         parameter.type, parameter.struct_bytes, buffer->layout.nx * buffer->type.bytes());
  }
  if (parameter.space == Parameter::Space::constant &&
      buffer->bytes() > device.constant_memory_bytes) {
    fail(Exit::device, "{} has {}, but {} allows {} in __constant memory; declare it __global",
         buffer->name, format_bytes(static_cast<double>(buffer->bytes())), device.name,
         format_bytes(static_cast<double>(device.constant_memory_bytes)));
  }
  buffer->on_device = true;
  buffer->written = buffer->written || !parameter.read_only;
  return {parameter.name, Argument::BufferName{name}};
}

Argument bind_local(const Parameter& parameter, const Formula& value, Scope& scope) {
  if (!value.text.starts_with(local_prefix)) {
    fail(Exit::usage,
         "it points to __local memory; give the number of elements, as in {}=local:256",
         parameter.name);
  }
  const auto type = parse_element_type(parameter.type);
  const std::int64_t count =
      scope.count({value.text.substr(local_prefix.size()), value.where}, "a count");
  const std::int64_t bytes = type ? type->bytes() : parameter.struct_bytes;
  if (bytes == 0)
    fail(Exit::device, "the size of {} is not known; give --source, or its type in --arguments",
         parameter.type);
  // Far beyond any device, and short of overflow.
  return {parameter.name,
          Argument::LocalMemory{std::min(count, (std::int64_t{1} << 50) / bytes) * bytes}};
}

Argument bind_struct(const Parameter& parameter, const Formula& value) {
  const auto bytes = static_cast<std::size_t>(parameter.struct_bytes);
  if (value.text == "zeros" && bytes != 0)
    return {parameter.name, Argument::Bytes{std::vector<std::uint8_t>(bytes)}};
  if (!value.text.starts_with('@')) {
    fail(Exit::usage, "it is a {0}; give its bytes as {1}=@FILE.raw, or {1}=zeros", parameter.type,
         parameter.name);
  }
  const MappedFile file = map_file(value.text.substr(1));
  if (bytes != 0 && file.bytes.size() != bytes) {
    fail(Exit::usage,
         "{} has {} bytes, but a {} has {} on this device, padding included; write the file with "
         "that layout",
         value.text.substr(1), file.bytes.size(), parameter.type, bytes);
  }
  return {parameter.name, Argument::Bytes{{file.bytes.begin(), file.bytes.end()}}};
}

Argument bind_numbers(const Parameter& parameter, ElementType type, const Formula& value,
                      Draft& draft) {
  if (const auto large = large_unsigned(value.text); large && type == ElementType{Scalar::u64}) {
    std::vector<std::uint8_t> bytes(sizeof *large);
    std::memcpy(bytes.data(), &*large, sizeof *large);
    return {parameter.name, Argument::Bytes{bytes}};
  }
  if (value.text.starts_with('@') || contains(value.text, ':'))
    fail(Exit::usage, "it is a {}, and no pointer, so it cannot take '{}'; give a number",
         type.name(), value.text);
  const Expression expression =
      expand_late(is_real(type.scalar) ? with_real_division(value) : value, parameter.name, draft);
  std::vector<std::uint8_t> bytes;
  for (const std::int64_t step : {draft.plan.steps - 1, std::int64_t{0}})
    bytes = encode(type, expression, [step](auto&) { return step; });
  if (names_in(expression).empty()) return {parameter.name, Argument::Bytes{bytes}};
  return {parameter.name, Argument::PerStep{type, expression}};
}

Formula value_for(const Parameter& parameter, const LaunchStep& step, const Draft& draft) {
  const std::string& name = parameter.name;
  if (const auto own = step.arguments.find(name); own != step.arguments.end()) {
    return draft.late.contains(own->second.text) ? draft.late.at(own->second.text) : own->second;
  }
  if (draft.late.contains(name)) return draft.late.at(name);
  if (draft.plan.variables.contains(name) || draft.launch.defines.contains(name))
    return {name, name};
  if (find_named(draft.plan.buffers, name) != nullptr)
    fail(Exit::usage, "this is a buffer of the workload; declare it as a __global pointer");
  fail(Exit::usage, "arguments are bound by name, and the workload has no such variable{}",
       suggestion(name, keys_of(draft.plan.variables)));
}

Argument bind_argument(const Device& device, const Parameter& parameter, const LaunchStep& step,
                       Draft& draft) {
  using Space = Parameter::Space;
  if (parameter.space == Space::global || parameter.space == Space::constant) {
    const auto own = step.arguments.find(parameter.name);
    return bind_buffer(device, parameter,
                       own != step.arguments.end() ? own->second.text : parameter.name, draft.plan);
  }
  const Formula value = value_for(parameter, step, draft);
  if (parameter.space == Space::local) return bind_local(parameter, value, draft.scope);
  const auto type = parse_element_type(parameter.type);
  return type ? bind_numbers(parameter, *type, value, draft) : bind_struct(parameter, value);
}

}  // namespace

void check_bindable(const Parameter& parameter) {
  if (parameter.space != Parameter::Space::opaque) return;
  fail(Exit::device,
       "the argument {} is of type {}, and cldyno binds no images, samplers, pipes or queues; pass "
       "a buffer instead",
       parameter.name, parameter.type);
}

void bind_launches(const Configuration& setup, const std::vector<Entry>& entries, Draft& draft) {
  Plan& plan = draft.plan;
  for (Buffer& buffer : plan.buffers) {
    buffer.written = contains(plan.swap, buffer.name);
    buffer.on_device = buffer.written || contains(plan.outputs, buffer.name) ||
                       std::ranges::count(plan.saves, buffer.name, &Save::buffer) != 0;
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    Launch& launch = plan.launches[i];
    const auto names = names_of(entries[i].parameters);
    for (const auto& [name, value] : draft.steps[i].arguments) {
      if (!contains(names, name))
        fail_at(value.where, "{} has no argument '{}'{}", launch.entry, name,
                suggestion(name, names));
    }
    const std::string& place =
        setup.kernel.is_opencl() ? plan.programs[launch.program].path : setup.kernel.name;
    std::ranges::for_each(entries[i].parameters, check_bindable);
    for (const Parameter& parameter : entries[i].parameters) {
      launch.arguments.push_back(
          located(fmt::format("{}: argument '{}'", place, parameter.name),
                  [&] { return bind_argument(setup.device, parameter, draft.steps[i], draft); }));
    }
    if (setup.device.is_opencl()) fit_entry(setup.device, entries[i], launch);
  }
}

}  // namespace cldyno
