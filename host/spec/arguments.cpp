#include "spec/arguments.hpp"

#include "base/text.hpp"
#include "base/units.hpp"

namespace cldyno {
namespace {

Argument bind_buffer(const Device& device, const Parameter& parameter, Plan& plan) {
  Buffer* buffer = find_named(plan.buffers, parameter.name);
  if (buffer == nullptr) {
    fail(Exit::usage, "arguments are bound by name, and the workload has no such buffer{}",
         suggestion(parameter.name, names_of(plan.buffers)));
  }
  // Vectors are fine, and any integer type for another, as when a word holds four pixels. So is a
  // typedef, which drivers don't resolve.
  const auto declared = parse_element_type(parameter.type);
  if (declared && declared->scalar != buffer->type.scalar &&
      (is_real(declared->scalar) || is_real(buffer->type.scalar))) {
    fail(Exit::usage, "it points to {}, but the buffer holds {}; change the declaration",
         parameter.type, buffer->type.name());
  }
  if (parameter.space == Parameter::Space::constant &&
      buffer->bytes() > device.constant_memory_bytes) {
    fail(Exit::device, "{} has {}, but {} allows {} in __constant memory; declare it __global",
         buffer->name, format_bytes(static_cast<double>(buffer->bytes())), device.name,
         format_bytes(static_cast<double>(device.constant_memory_bytes)));
  }
  buffer->on_device = true;
  buffer->written = buffer->written || !parameter.read_only;
  return {parameter.name, true, {}};
}

Argument bind_scalar(const Parameter& parameter, Draft& draft) {
  if (!draft.scope.has(parameter.name)) {
    if (find_named(draft.plan.buffers, parameter.name) != nullptr) {
      fail(Exit::usage, "this is a buffer of the workload; declare it as a __global pointer");
    }
    fail(Exit::usage, "arguments are bound by name, and the workload has no such variable{}",
         suggestion(parameter.name, keys_of(draft.plan.variables)));
  }
  const auto type = parse_element_type(parameter.type);
  if (!type || type->lanes != 1) {
    fail(Exit::device,
         "cannot bind the argument {} of type {}; declare it with a built-in scalar type",
         parameter.name, parameter.type);
  }
  return {parameter.name, false, encode(type->scalar, draft.scope.value(parameter.name))};
}

}  // namespace

const Entry& choose_entry(const Kernel& kernel, const std::vector<Entry>& entries,
                          const std::string& name) {
  if (entries.empty()) fail(Exit::build, "{} has no __kernel function; add one", kernel.path);
  if (!kernel.is_opencl() || (name.empty() && entries.size() == 1)) return entries.front();
  if (const Entry* entry = find_named(entries, name)) return *entry;
  if (name.empty()) {
    fail(Exit::usage, "{} has several kernels ({}); choose one with --entry", kernel.path,
         join(names_of(entries)));
  }
  fail(Exit::usage, "{} has no kernel function '{}'{}", kernel.path, name,
       suggestion(name, names_of(entries)));
}

void bind_arguments(const Setup& setup, const Entry& entry, Draft& draft) {
  Plan& plan = draft.plan;
  for (Buffer& buffer : plan.buffers) {
    buffer.written = contains(plan.swap, buffer.name);
    buffer.on_device = buffer.written || contains(plan.outputs, buffer.name) ||
                       std::ranges::count(plan.saves, buffer.name, &Save::buffer) != 0;
  }
  const std::string& place = setup.kernel.is_opencl() ? setup.kernel.path : setup.kernel.name;
  for (const Parameter& parameter : entry.parameters) {
    if (parameter.space == Parameter::Space::local) {
      fail(Exit::device, "cannot bind the __local argument {}; declare the array inside the kernel",
           parameter.name);
    }
    plan.launch.arguments.push_back(
        located(fmt::format("{}: argument '{}'", place, parameter.name), [&] {
          return parameter.space == Parameter::Space::value
                     ? bind_scalar(parameter, draft)
                     : bind_buffer(setup.device, parameter, plan);
        }));
  }
}

}  // namespace cldyno
