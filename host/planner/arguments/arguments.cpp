#include "planner/arguments/arguments.hpp"

#include <cstring>
#include <numeric>

#include "data/array_file.hpp"
#include "data/fill.hpp"
#include "planner/arguments/structs.hpp"
#include "planner/launch/geometry.hpp"
#include "planner/problem/buffers.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

void check_element_type(const Parameter& parameter, const Buffer& buffer) {
  // Vectors are fine, and any integer type for another, as when a word holds four pixels.
  const auto declared = parse_element_type(parameter.type);
  if (declared && !parameter.points_to_bytes() && declared->scalar != buffer.type.scalar &&
      (is_real(declared->scalar) || is_real(buffer.type.scalar))) {
    fail(Exit::usage, "it points to {}, but the buffer holds {}; change the declaration{}",
         parameter.type, buffer.type.name(),
         size_of(buffer.type.scalar) == 1
             ? fmt::format(", or give --type {}={}", buffer.name, parameter.type)
             : "");
  }
  const auto has_moved = [&](const Field& field) {
    const Field* own = find_named(buffer.fields, field.name);
    return own != nullptr && *own != field;
  };
  if (const auto moved = std::ranges::find_if(parameter.fields, has_moved);
      moved != parameter.fields.end() && !buffer.record.empty()) {
    fail_unsupported(
        "{} holds the structs of the kernel under test, whose field {} has another type or place "
        "here; declare the struct alike in both",
        buffer.name, moved->name);
  }
  if (!buffer.record.empty() && parameter.struct_bytes != 0 &&
      parameter.struct_bytes != buffer.item_bytes()) {
    fail(Exit::usage,
         "a {} has {} bytes on this device, but a row of the buffer has {}; correct its shape",
         parameter.type, parameter.struct_bytes, buffer.item_bytes());
  }
}

// A view is a sub-buffer, and its offset counts the elements of the buffer that it lies in.
std::int64_t view_offset_bytes(const ArgumentSources& sources, const Buffer& buffer,
                               const Value& offset) {
  const Device& device = sources.configuration.device;
  const std::int64_t elements = sources.symbols.scope.evaluate(offset).integer();
  const std::int64_t size = buffer.item_bytes();
  if (elements < 0 || elements >= buffer.bytes() / size)
    fail(Exit::usage, "the offset {} is outside {}, which has {} elements", elements, buffer.name,
         buffer.bytes() / size);
  if (elements * size % device.view_alignment_bytes != 0) {
    fail(Exit::device,
         "a view of {} cannot start at element {}: {} aligns sub-buffers to {} bytes "
         "(CL_DEVICE_MEM_BASE_ADDR_ALIGN); use a multiple of {}, or pass the offset as a number",
         buffer.name, elements, device.name, device.view_alignment_bytes,
         std::lcm(size, device.view_alignment_bytes) / size);
  }
  if (elements != 0 && sources.configuration.queue == QueueMode::out_of_order)
    fail(Exit::device, "a view of {} cannot be split into chunks; use --queue in-order",
         buffer.name);
  return elements * size;
}

// `value` is null, an alias, or a buffer's name.
Argument bind_buffer(const ArgumentSources& sources, const Parameter& parameter, const Value& value,
                     Plan& plan) {
  const Device& device = sources.configuration.device;
  const auto alias = value.alias();
  const std::string name = alias ? alias->first : value.spelling();
  Buffer* buffer = find_named(plan.buffers, name);
  if (parameter.is_image() && ((buffer == nullptr && value.is_null()) || (alias && alias->second)))
    fail(Exit::usage,
         "it is an image, which cannot be null or start at an offset; give it pixels, as in "
         "'{}=zeros:(1,1)'",
         parameter.name);
  if (buffer == nullptr && value.is_null()) return {parameter.name, Argument::NullPointer{}};
  if (buffer == nullptr && alias)
    fail(Exit::usage, "there is no buffer '{}' to be an alias of{}", name,
         suggestion(name, names_of(plan.buffers)));
  if (buffer == nullptr) {
    fail(Exit::usage, "arguments are bound by name, and the workload has no such buffer{}",
         suggestion(name, names_of(plan.buffers)));
  }
  const Argument::BufferName passed{
      name, alias && alias->second ? view_offset_bytes(sources, *buffer, alias->second) : 0,
      image_kind_of(parameter.type)};
  if (parameter.is_image()) fit_image(device, passed.image, *buffer);
  if (!alias) check_element_type(parameter, *buffer);
  if (const std::int64_t bytes = buffer->bytes() - passed.offset_bytes;
      parameter.space == Parameter::Space::constant && bytes > device.constant_memory_bytes) {
    fail(Exit::device, "{} has {}, but {} allows {} in __constant memory; declare it __global",
         buffer->name, format_bytes(bytes), device.name,
         format_bytes(device.constant_memory_bytes));
  }
  buffer->on_device = true;
  buffer->written = buffer->written || !parameter.read_only;
  return {parameter.name, passed};
}

Argument bind_sampler(const Parameter& parameter, const Value& value) {
  if (value.sampler() == nullptr)
    fail(Exit::usage,
         "it is a sampler, so it cannot take '{}'; write "
         "{}=sampler:linear+clamp_to_edge+normalized, or leave it out",
         value.spelling(), parameter.name);
  return {parameter.name, ImageSampler::parse(*value.sampler())};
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

// A file that is no .npy holds the value's own bytes.
Argument bind_from_file(const Parameter& parameter, ElementType type, const std::string& path) {
  const MappedFile file = map_file(path);
  const bool raw = !is_npy(path);
  const std::int64_t wanted = raw ? type.bytes() : type.lanes;
  if (const std::int64_t count = raw ? std::ssize(file.bytes) : count_of(open_array(path).shape);
      count != wanted)
    fail(Exit::usage, "it is a {}, and no pointer, so its file must have {}, but {} has {}",
         type.name(), counted(wanted, raw ? "byte" : "value"), path, count);
  if (raw) return {parameter.name, Argument::Bytes{{file.bytes.begin(), file.bytes.end()}}};
  return {parameter.name,
          Argument::Bytes{initial_bytes(
              {parameter.name, type, make_layout({1}), {{}, path, {1, type.lanes}, true}})}};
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
  if (const Bindings axes = widened_axes(*sources.configuration.workload); axes.contains(name))
    return axes.at(name);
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
  const auto own = step.arguments.find(parameter.name);
  if (parameter.takes_buffer())
    return bind_buffer(sources, parameter,
                       pointer_value(parameter, step, sources.symbols.argument_only), plan);
  if (parameter.is_sampler() && own == step.arguments.end() &&
      !sources.symbols.argument_only.contains(parameter.name) &&
      !plan.variables.contains(parameter.name))
    return {parameter.name, ImageSampler()};
  const Value value = value_for(parameter, step, sources, plan);
  if (parameter.space == Space::local) return bind_local(parameter, value, sources.symbols.scope);
  if (parameter.is_sampler()) return bind_sampler(parameter, value);
  const auto type = parse_element_type(parameter.type);
  return type ? bind_numbers(parameter, *type, value, plan.steps, sources.symbols)
              : Argument{parameter.name,
                         Argument::Bytes{struct_bytes(parameter, value, sources.symbols.scope)}};
}

}  // namespace

Value pointer_value(const Parameter& parameter, const LaunchStep& step, const Bindings& bindings) {
  const auto own = step.arguments.find(parameter.name);
  const Value named =
      own != step.arguments.end() ? own->second : Value(parameter.name, parameter.name);
  const auto bound = bindings.find(named.spelling());
  return bound != bindings.end() && (bound->second.is_null() || bound->second.alias())
             ? bound->second
             : named;
}

void check_bindable(const Parameter& parameter) {
  if (parameter.space != Parameter::Space::opaque || parameter.is_image() || parameter.is_sampler())
    return;
  fail(Exit::device, "the argument {} is of type {}, which cldyno cannot bind; {}", parameter.name,
       parameter.type,
       parameter.image_or_sampler ? "give --source, or its type in --arguments"
                                  : "pass a buffer instead");
}

void bind_launches(const ArgumentSources& sources, const std::vector<LaunchStep>& steps,
                   const std::vector<Entry>& entries, Plan& plan) {
  const Kernel& kernel = sources.configuration.kernel;
  const Device& device = sources.configuration.device;
  for (Buffer& buffer : plan.buffers) {
    buffer.written = contains(plan.swap, buffer.name);
    buffer.on_device = buffer.written || contains(plan.outputs, buffer.name) ||
                       contains(plan.saves, buffer.name, &Save::buffer);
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
    if (device.is_opencl()) fit_entry(device, plan.programs[launch.program], entries[i], launch);
  }
  check_image_kinds(plan);
  check_image_functions(plan);
}

}  // namespace cldyno
