#include "planner/parameters.hpp"

#include <filesystem>

#include "support/hash.hpp"
#include "support/text.hpp"
#include "workload/includes.hpp"

namespace cldyno {
namespace {

void define_device(const Configuration& setup, Scope& scope) {
  const Device& device = setup.device;
  scope.set("device.gpu", device.type == DeviceType::gpu);
  scope.set("device.cpu", device.type == DeviceType::cpu || device.type == DeviceType::openmp);
  scope.set("device.compute_units", device.units_for(setup.threads));
  scope.set("device.max_work_group", device.max_work_group);
  scope.set("device.local_memory", device.local_memory_bytes);

  scope.set("device.nvidia", device.hardware.nvidia);
  scope.set("device.vector_width", device.vector_width);
  scope.set("device.double", contains(device.features, "double"));
  scope.set("device.cache_bytes", device.caches.empty() ? 0 : device.caches.back().bytes);
  const Cache* l2 = find_named(device.caches, "L2");
  scope.set("device.l2_bytes", l2 != nullptr ? l2->bytes / l2->instances : 0);
}

// `-D N=nx/4` is computed, but `-D T=float` and `-D A=0.5f` reach the compiler as typed.
bool is_computed(const Formula& value, const Scope& scope) {
  try {
    const auto names = names_in(parse_expression(value.text));
    return !names.empty() &&
           std::ranges::all_of(names, [&](const std::string& name) { return scope.has(name); });
  } catch (const Error&) {
    return false;
  }
}

// Returns all the text that the compiler will read.
std::string attach_source(const Kernel& kernel, const LaunchSpec& launch, Program& program) {
  program.path = kernel.path;
  program.source = kernel.source;
  program.options = launch.build_options;
  program.include_folders = launch.include_folders;
  program.include_folders.insert(program.include_folders.begin(),
                                 std::filesystem::absolute(program.path).parent_path().string());
  const WholeSource whole = source_with_includes(kernel.source, kernel.path, launch.include_folders,
                                                 launch.build_options);
  program.source_hash = kernel.precompiled && kernel.source.empty()
                            ? hash_text(kernel.precompiled->payload)
                            : whole.hash();
  program.hash_complete = whole.complete;
  // A driver's cache goes by the options, and would miss a file that has only been moved.
  if (whole.text == kernel.source + "\n" && !mentions(kernel.source, "include") && whole.complete)
    program.include_folders.clear();
  return whole.text;
}

}  // namespace

void define_parameters(const Configuration& setup, Draft& draft) {
  define_device(setup, draft.scope);
  const std::string& options = draft.launch.build_options;
  draft.scope.set("build.relaxed",
                  setup.kernel.is_opencl() && (mentions(options, "fast-relaxed-math") ||
                                               mentions(options, "unsafe-math-optimizations")));
  for (const Tunable& tunable : draft.launch.tunables) {
    draft.launch.defines.emplace(tunable.name, tunable.initial);
  }
  for (const auto& [name, value] : draft.launch.defines) {
    if (!is_identifier(name))
      fail_at(value.where, "'{}' is no C identifier; choose another name", name);
    draft.scope.define(name, value);
    if (setup.flags.defines.contains(name)) draft.result.params[name] = value.text;
  }
}

void resolve_parameters(const Configuration& setup, Draft& draft) {
  Program& program = draft.plan.programs.emplace_back();
  for (const auto& [name, value] : draft.launch.defines) {
    const bool tunable = find_named(draft.launch.tunables, name) != nullptr;
    const bool typed = setup.flags.defines.contains(name);
    const bool computed = tunable || !typed || is_computed(value, draft.scope);
    program.defines[name] = computed ? draft.scope.evaluate(value).text() : value.text;
    if (tunable || typed) draft.result.params[name] = program.defines[name];
  }
  program.function = setup.kernel.function;
  draft.result.flush_denormals = program.flush_denormals = draft.launch.denormals != "keep";
  draft.result.defines = program.defines;
  if (!setup.kernel.is_opencl()) return;
  const std::string text =
      without_comments(attach_source(setup.kernel, draft.launch, program)) + program.options;
  // Pasted tokens can spell any name, and one define can name another.
  const bool knowable = program.hash_complete && text.find("##") == std::string::npos;
  for (const std::string& name : knowable ? keys_of(program.defines) : std::vector<std::string>()) {
    const auto names_it = [&](const auto& other) { return mentions(other.second, name); };
    if (!mentions(text, name) && std::ranges::none_of(program.defines, names_it))
      draft.unread.push_back(name);
  }
  draft.result.build_options = program.options;
  draft.result.source_hash = program.source_hash;
}

Program further_program(const Kernel& kernel, Draft& draft) {
  if (kernel.precompiled)
    fail(Exit::usage, "{} is precompiled, and a [[launch]] takes source; name the .cl file",
         kernel.path);
  const Program& main = draft.plan.programs.front();
  LaunchSpec launch = kernel.launch;
  append(launch.include_folders, draft.launch.include_folders);
  Program program;
  program.flush_denormals = main.flush_denormals;
  const std::string text = attach_source(kernel, launch, program);
  for (const Tunable& tunable : launch.tunables)
    launch.defines.emplace(tunable.name, tunable.initial);
  for (const auto& [name, value] : launch.defines) {
    if (!draft.scope.has(name)) draft.scope.define(name, value);
  }
  for (const auto& [name, value] : launch.defines)
    program.defines[name] = draft.scope.evaluate(value).text();
  for (const auto& [name, value] : main.defines) {
    if (mentions(text, name)) program.defines[name] = value;
  }
  return program;
}

}  // namespace cldyno
