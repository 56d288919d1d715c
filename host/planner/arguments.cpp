#include "planner/arguments.hpp"

#include <cstring>

#include "data/array_file.hpp"
#include "data/fill.hpp"
#include "planner/geometry.hpp"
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

Argument bind_local(const Parameter& parameter, const Value& value, Scope& scope) {
  const auto elements = value.local_count();
  if (!elements) {
    fail(Exit::usage,
         "it points to __local memory; give the number of elements, as in {}=local:256",
         parameter.name);
  }
  const auto type = parse_element_type(parameter.type);
  const std::int64_t count = scope.count(*elements, "a count");
  const std::int64_t bytes = type ? type->bytes() : parameter.struct_bytes;
  if (bytes == 0)
    fail(Exit::device, "the size of {} is not known; give --source, or its type in --arguments",
         parameter.type);
  // Far beyond any device, and short of overflow.
  return {parameter.name,
          Argument::LocalMemory{std::min(count, (std::int64_t{1} << 50) / bytes) * bytes}};
}

Argument bind_struct(const Parameter& parameter, const Value& value) {
  const auto bytes = static_cast<std::size_t>(parameter.struct_bytes);
  if (value.generator() == Generator::zeros && bytes != 0)
    return {parameter.name, Argument::Bytes{std::vector<std::uint8_t>(bytes)}};
  if (value.file() == nullptr) {
    fail(Exit::usage, "it is a {0}; give its bytes as {1}=@FILE.raw, or {1}=zeros", parameter.type,
         parameter.name);
  }
  const MappedFile file = map_file(*value.file());
  if (bytes != 0 && file.bytes.size() != bytes) {
    fail(Exit::usage,
         "{} has {} bytes, but a {} has {} on this device, padding included; write the file with "
         "that layout",
         *value.file(), file.bytes.size(), parameter.type, bytes);
  }
  return {parameter.name, Argument::Bytes{{file.bytes.begin(), file.bytes.end()}}};
}

// A raw file is the value's own bytes, and an array of the same type is copied bit for bit.
Argument bind_from_file(const Parameter& parameter, ElementType type, const std::string& path) {
  const ArrayView& view = open_array(path);
  const std::int64_t wanted = view.raw ? type.bytes() : type.lanes;
  if (count_of(view.shape) != wanted)
    fail(Exit::usage, "it is a {}, and no pointer, so its file must have {}, but {} has {}",
         type.name(), counted(static_cast<std::size_t>(wanted), view.raw ? "byte" : "value"), path,
         count_of(view.shape));
  Buffer buffer{parameter.name, type, make_layout({1}), {{}, path, {1}, true}};
  if (type.lanes > 1) buffer.fill.file_shape.push_back(view.raw ? type.slots() : type.lanes);
  return {parameter.name, Argument::Bytes{initial_bytes(buffer)}};
}

Argument bind_numbers(const Parameter& parameter, ElementType type, const Value& value,
                      std::int64_t steps, Symbols& symbols) {
  if (const auto large = value.large_unsigned(); large && type == ElementType{Scalar::u64}) {
    std::vector<std::uint8_t> bytes(sizeof *large);
    std::memcpy(bytes.data(), &*large, sizeof *large);
    return {parameter.name, Argument::Bytes{bytes}};
  }
  if (const std::string* path = value.file()) return bind_from_file(parameter, type, *path);
  if (value.count() || value.local_count())
    fail(Exit::usage, "it is a {}, and no pointer, so it cannot take '{}'; give a number",
         type.name(), value.spelling());
  const Expression expression = expand_argument(
      is_real(type.scalar) ? with_real_division(value.expression()) : value.expression(),
      parameter.name, symbols);
  // Encoding the last step too finds an overflow before anything runs.
  std::vector<std::uint8_t> bytes;
  for (const std::int64_t step : {steps - 1, std::int64_t{0}})
    bytes = encode(type, expression, [step](auto&) { return step; });
  if (names_in(expression).empty()) return {parameter.name, Argument::Bytes{bytes}};
  return {parameter.name, Argument::PerStep{type, expression}};
}

Value value_for(const Parameter& parameter, const LaunchStep& step, const ArgumentSources& sources,
                const Plan& plan) {
  const std::string& name = parameter.name;
  const Bindings& argument_only = sources.symbols.argument_only;
  if (const auto own = step.arguments.find(name); own != step.arguments.end()) {
    const auto named = argument_only.find(own->second.spelling());
    return named != argument_only.end() ? named->second : own->second;
  }
  if (argument_only.contains(name)) return argument_only.at(name);
  if (plan.variables.contains(name) || sources.launch.defines.contains(name))
    return {Expression{Expression::Kind::name, {}, name, {}}, name};
  if (find_named(plan.buffers, name) != nullptr)
    fail(Exit::usage, "this is a buffer of the workload; declare it as a __global pointer");
  fail(Exit::usage, "arguments are bound by name, and the workload has no such variable{}",
       suggestion(name, keys_of(plan.variables)));
}

Argument bind_argument(const Parameter& parameter, const LaunchStep& step,
                       const ArgumentSources& sources, Plan& plan) {
  using Space = Parameter::Space;
  if (parameter.space == Space::global || parameter.space == Space::constant) {
    const auto own = step.arguments.find(parameter.name);
    return bind_buffer(sources.configuration.device, parameter,
                       own != step.arguments.end() ? own->second.spelling() : parameter.name, plan);
  }
  const Value value = value_for(parameter, step, sources, plan);
  if (parameter.space == Space::local) return bind_local(parameter, value, sources.symbols.scope);
  const auto type = parse_element_type(parameter.type);
  return type ? bind_numbers(parameter, *type, value, plan.steps, sources.symbols)
              : bind_struct(parameter, value);
}

}  // namespace

void check_bindable(const Parameter& parameter) {
  if (parameter.space != Parameter::Space::opaque) return;
  fail(Exit::device,
       "the argument {} is of type {}, and cldyno binds no images, samplers, pipes or queues; pass "
       "a buffer instead",
       parameter.name, parameter.type);
}

void bind_launches(const ArgumentSources& sources, const std::vector<LaunchStep>& steps,
                   const std::vector<Entry>& entries, Plan& plan) {
  const Kernel& kernel = sources.configuration.kernel;
  const Device& device = sources.configuration.device;
  for (Buffer& buffer : plan.buffers) {
    buffer.written = contains(plan.swap, buffer.name);
    buffer.on_device = buffer.written || contains(plan.outputs, buffer.name) ||
                       std::ranges::count(plan.saves, buffer.name, &Save::buffer) != 0;
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    Launch& launch = plan.launches[i];
    const auto names = names_of(entries[i].parameters);
    for (const auto& [name, value] : steps[i].arguments) {
      if (!contains(names, name))
        fail_at(value.origin(), "{} has no argument '{}'{}", launch.entry, name,
                suggestion(name, names));
    }
    const std::string& place =
        kernel.is_opencl() ? plan.programs[launch.program].path : kernel.name;
    std::ranges::for_each(entries[i].parameters, check_bindable);
    for (const Parameter& parameter : entries[i].parameters) {
      launch.arguments.push_back(
          located(fmt::format("{}: argument '{}'", place, parameter.name),
                  [&] { return bind_argument(parameter, steps[i], sources, plan); }));
    }
    if (device.is_opencl()) fit_entry(device, entries[i], launch);
  }
}

}  // namespace cldyno
