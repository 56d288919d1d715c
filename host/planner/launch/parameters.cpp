#include "planner/launch/parameters.hpp"

#include <cstdlib>
#include <cstring>
#include <limits>

#include "model/build_options.hpp"
#include "planner/launch/grid_fold.hpp"
#include "planner/problem/buffers.hpp"
#include "source/includes.hpp"
#include "source/program_code.hpp"
#include "source/source_text.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

// An NVIDIA architecture is named by it, as in sm_90.
std::int64_t compute_capability(const HardwareTraits& hardware) {
  return hardware.nvidia ? std::strtoll(&hardware.architecture[std::strlen("sm_")], nullptr, 10)
                         : 0;
}

void define_device(const Configuration& configuration, Scope& scope) {
  const Device& device = configuration.device;
  scope.set("device.gpu", device.type == DeviceType::gpu);
  scope.set("device.cpu", device.on_host_cores());
  scope.set("device.compute_units", device.units_for(configuration.threads));
  scope.set("device.max_work_group", device.max_work_group);
  scope.set("device.local_memory", device.local_memory_bytes);

  const std::int64_t cores = device.cores_for(configuration.threads);
  scope.set("device.registers", cores * device.hardware.registers_per_core);
  scope.set("device.resident_items", cores * device.hardware.work_items_per_core);
  scope.set("device.warp_size", device.type == DeviceType::gpu ? device.hardware.warp_size : 1);
  scope.set("device.nvidia", device.hardware.nvidia);
  scope.set("device.compute_capability", compute_capability(device.hardware));
  scope.set("device.vector_width", device.vector_width);
  scope.set("device.double", contains(device.features, "double"));
  scope.set("device.cache_bytes", device.caches.empty() ? 0 : device.caches.back().bytes);
  const Cache* l2 = find_named(device.caches, "L2");
  scope.set("device.l2_bytes", l2 != nullptr ? l2->bytes / l2->instances : 0);
}

// `-D N=nx/4` is computed, but `-D T=float` and `-D A=0.5f` reach the compiler as typed.
bool is_computed(const Value& value, const Scope& scope) {
  if (value.valid_expression() == nullptr) return false;
  const auto names = names_in(value.expression());
  return !names.empty() &&
         std::ranges::all_of(names, [&](const std::string& name) { return scope.has(name); });
}

// A source's own #define silently wins over a -D, so every value of a sweep would run the same
// code.
Notices overridden_macros(const Program& program, const LaunchSpec& launch,
                          const ProgramCode& code) {
  // Options that came with such a source were written for it.
  const auto macros = launch.override_defines ? program.defines : given_macros(program);
  Notices notices;
  for (const auto& [name, value] : macros) {
    if (const auto own = code.redefinition_of(macro_name(name), value))
      notices.push_back(fmt::format(
          "-D {0}: the source's own `#define {1:.60}` overrides it{2}; put that line between "
          "#ifndef {0} and #endif",
          macro_name(name), own->text, own->conditional ? ", if the #if around it holds" : ""));
  }
  return notices;
}

}  // namespace

LaunchSpec launch_spec_of(const Configuration& configuration) {
  LaunchSpec launch = merge(merge(configuration.workload->launch, configuration.kernel.launch),
                            configuration.flags);
  for (const Tunable& tunable : launch.tunables)
    launch.defines.emplace(tunable.name, tunable.initial);
  complete_fold(configuration.kernel, launch);
  return widened(std::move(launch), *configuration.workload);
}

void define_parameters(const Configuration& configuration, const LaunchSpec& launch, Scope& scope) {
  define_device(configuration, scope);
  define_fold(launch, scope);
  scope.set("nan", std::numeric_limits<double>::quiet_NaN());
  scope.set("inf", std::numeric_limits<double>::infinity());
  const std::string& options = launch.build_options;
  scope.set("build.relaxed",
            configuration.kernel.is_opencl() && (mentions(options, "fast-relaxed-math") ||
                                                 mentions(options, "unsafe-math-optimizations")));
  for (const auto& [name, value] : launch.defines) {
    const bool takes_arguments =
        contains(name, '(') && name.ends_with(')') && !contains(name, '\n');
    if (!is_identifier(takes_arguments ? macro_name(name) : name))
      fail_at(value.origin(), "'{}' is no C identifier; choose another name", name);
    if (!takes_arguments) scope.define(name, value);
  }
}

MainProgram main_program(const Configuration& configuration, const LaunchSpec& launch,
                         Scope& scope) {
  MainProgram main;
  Program& program = main.program;
  const Kernel& kernel = configuration.kernel;
  if (kernel.is_opencl()) program = whole_source(kernel, launch).program;
  if (kernel.precompiled && kernel.source.empty())
    program.source_hash = hash_text(kernel.precompiled->payload);
  for (const auto& [name, value] : launch.defines) {
    const bool tunable = find_named(launch.tunables, name) != nullptr;
    const bool typed = configuration.flags.defines.contains(name);
    const bool computed = is_identifier(name) && (tunable || !typed || is_computed(value, scope));
    program.defines[name] = computed ? scope.evaluate(value).text() : value.spelling();
    if (contains(program.defines[name], '\n') || program.defines[name].ends_with('\\'))
      fail_at(value.origin(), "a macro's value is one line; put a longer one in an included file");
    if (tunable || typed) main.params[name] = program.defines[name];
  }
  program.function = kernel.function;
  program.flush_denormals = launch.denormals == Denormals::flush;
  if (!kernel.is_opencl() || (program.defines.empty() && program.options.empty())) return main;
  if (launch.override_defines) {
    std::set<std::string> names;
    for (const auto& [name, value] : program.defines) names.insert(macro_name(name));
    program.source = without_defines(program.source, names);
    program.prelude = without_defines(program.prelude, names);
  }
  const ProgramCode code(program);
  main.notices = overridden_macros(program, launch, code);
  main.unread_defines = keys_of(program.defines);
  std::erase_if(main.unread_defines, [&](const auto& name) { return code.may_use_macro(name); });
  return main;
}

Program further_program(const Kernel& kernel, const Program& main, const LaunchSpec& main_launch,
                        Scope& scope) {
  if (kernel.precompiled)
    fail(Exit::usage, "{} is precompiled, and a [[launch]] takes source; name the .cl file",
         kernel.path);
  LaunchSpec launch = kernel.launch;
  complete_fold(kernel, launch);
  append(launch.include_folders, main_launch.include_folders);
  launch.preludes = main_launch.preludes;
  add_preludes(kernel.launch.preludes, launch);
  Program program = whole_source(kernel, launch).program;
  program.flush_denormals = main.flush_denormals;
  for (const Tunable& tunable : launch.tunables)
    launch.defines.emplace(tunable.name, tunable.initial);
  for (const auto& [name, value] : launch.defines) {
    if (!scope.has(name)) scope.define(name, value);
  }
  for (const auto& [name, value] : launch.defines)
    program.defines[name] = is_identifier(name) ? scope.evaluate(value).text() : value.spelling();
  Program with_all = program;
  with_all.defines.insert(main.defines.begin(), main.defines.end());
  const ProgramCode code(with_all);
  for (const auto& [name, value] : main.defines) {
    if (code.may_use_macro(name)) program.defines[name] = value;
  }
  return program;
}

}  // namespace cldyno
