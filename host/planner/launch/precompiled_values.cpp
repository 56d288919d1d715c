#include "planner/launch/precompiled_values.hpp"

#include <filesystem>

#include "planner/launch/parameters.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

// Lists the values at compile time, as in " (nx=64 ny=64)", of the variables that differ now.
std::string other_sizes(const Precompiled& code, const std::map<std::string, Number>& variables) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : variables) {
    const auto then = code.variables.find(name);
    if (then != code.variables.end() && then->second != value.text())
      parts.push_back(name + "=" + then->second);
  }
  return parts.empty() ? "" : " (" + join(parts, " ") + ")";
}

void check_defines(const Kernel& kernel, const Program& program, const LaunchSpec& launch,
                   const std::map<std::string, Number>& variables) {
  const Precompiled& code = *kernel.precompiled;
  for (const auto& [name, value] : program.defines) {
    const auto fixed = code.defines.find(name);
    if (fixed != code.defines.end() && fixed->second == value) continue;
    if (fixed == code.defines.end()) {
      fail_unsupported(
          "{} was compiled without {}, which cannot be defined now; leave it out, or compile {} "
          "again with it",
          kernel.path, name, code.source_name);
    }
    const std::string& written = launch.defines.at(name).spelling();
    fail_unsupported(
        "{0} has {1}={2} fixed at compile time, but this run has {1}={3}{4}; use the values that "
        "it was compiled with{5}, or compile {6} again",
        kernel.path, name, fixed->second, value, written == value ? "" : ", from " + written,
        written == value ? "" : other_sizes(code, variables), code.source_name);
  }
}

void check_options(const Kernel& kernel, const LaunchSpec& launch) {
  const Precompiled& code = *kernel.precompiled;
  std::string asked;
  for (const std::string& word : words_of(launch.build_options)) {
    if (!contains(words_of(code.options), word)) asked = word;
  }
  if (launch.denormals && (launch.denormals == Denormals::flush) != code.flush_denormals)
    asked = code.flush_denormals ? "--denormals keep" : "--denormals flush";
  if (asked.empty()) return;
  fail_unsupported(
      "{} has its options fixed at compile time, and {} is not among them; leave it out, or "
      "compile {} again with it",
      kernel.path, asked, code.source_name);
}

bool follows_device_alone(const Value& value) {
  if (value.valid_expression() == nullptr) return false;
  const auto names = value.names();
  return !names.empty() && std::ranges::all_of(names, is_device_name);
}

}  // namespace

bool is_made_for(const Precompiled& code, const Device& device) {
  if (code.route != Route::binary) return contains(device.features, name_of(code.route));
  return !code.wrapped || (code.device == device.name && code.platform == device.platform &&
                           code.driver == device.driver);
}

Route route_of(const Configuration& configuration) {
  const auto& code = configuration.kernel.precompiled;
  return code ? code->route : configuration.route.value_or(Route::source);
}

void check_route(const Configuration& configuration) {
  const Route route = route_of(configuration);
  const Device& device = configuration.device;
  if (route > Route::binary && !contains(device.features, name_of(route))) {
    fail(Exit::device,
         "{} with the driver {} {} takes no {}; use the source or a binary, or a device that lists "
         "'{}' in `cldyno devices`",
         device.name, device.platform, device.driver,
         route == Route::spirv ? "SPIR-V (it reports no IL version)"
                               : "SPIR bitcode (it lacks cl_khr_spir)",
         name_of(route));
  }
  const auto& code = configuration.kernel.precompiled;
  if (!code || is_made_for(*code, device)) return;
  fail(Exit::device,
       "{} is a binary for another device or driver: {} with {} {}, and not {} with {} {}; compile "
       "{} again here",
       configuration.kernel.path, code->device, code->platform, code->driver, device.name,
       device.platform, device.driver, code->source_name);
}

Program adopt_precompiled(const Kernel& kernel, Program program, const LaunchSpec& launch,
                          const std::map<std::string, Number>& variables, Notices& notices) {
  const Precompiled& code = *kernel.precompiled;
  program.route = code.route;
  program.payload = code.payload;
  // With --source, building that gives a better signature than a raw payload has.
  if (kernel.source.empty()) program.signature = code.signature;
  if (!code.wrapped) {
    if (!program.defines.empty()) {
      notices.push_back(fmt::format(
          "{} does not record its defines, so these must be the ones that it was compiled with: {}",
          kernel.path, join(assignments(program.defines), " ")));
    }
    return program;
  }
  check_defines(kernel, program, launch, variables);
  check_options(kernel, launch);
  program.options = code.options;
  program.flush_denormals = code.flush_denormals;
  program.source_hash = code.source_hash;
  return program;
}

Kernel precompiled_kernel(const Prepared& prepared, const Program& code,
                          const std::vector<std::string>& variants) {
  const Configuration& configuration = prepared.configuration;
  Precompiled fixed;
  fixed.route = code.route;
  fixed.payload = code.payload;
  fixed.signature = code.signature;
  fixed.source_name = std::filesystem::path(code.path).filename();
  fixed.source_hash = code.source_hash;
  fixed.defines = code.defines;
  fixed.options = code.options;
  fixed.flush_denormals = code.flush_denormals;
  fixed.variants = variants;
  for (const auto& [name, value] : prepared.problem.variables) {
    if (contains(prepared.problem.settable, name)) fixed.variables[name] = value.text();
  }
  for (const auto& [name, value] : configuration.bindings) {
    if (prepared.plan.buffers.empty()) fixed.variables[name] = value.spelling();
  }
  if (code.route == Route::binary) {
    fixed.device = configuration.device.name;
    fixed.platform = configuration.device.platform;
    fixed.driver = configuration.device.driver;
  }
  Kernel kernel = configuration.kernel;
  kernel.precompiled = std::make_shared<Precompiled>(fixed);
  kernel.flags = configuration.flags;
  // A kernel that another built-in workload has borrowed is now compiled for that one.
  if (const Workload& workload = *configuration.workload;
      contains(builtin_workloads(), kernel.workload) &&
      contains(builtin_workloads(), workload.name) && contains(workload.kernel_paths, kernel.path))
    kernel.workload = workload.name;
  // A tunable keeps the value that it has now. A define that follows the sizes stays an expression,
  // so that a run with other sizes is refused.
  for (const auto& [name, value] : prepared.launch.defines) {
    if (find_named(prepared.launch.tunables, name) != nullptr || follows_device_alone(value))
      kernel.flags.defines[name] = {code.defines.at(name), value.origin()};
  }
  for (LaunchSpec* launch : {&kernel.launch, &kernel.flags}) {
    launch->build_options.clear();
    launch->include_folders.clear();
    launch->preludes.clear();
    launch->denormals.reset();
  }
  return kernel;
}

Notices missing_variants(const Configuration& configuration, const std::vector<Launch>& launches) {
  const auto& code = configuration.kernel.precompiled;
  const DriverTraits& driver = configuration.device.driver_traits;
  if (!code || !code->wrapped || code->route != Route::binary || !driver.compiles_per_local_size)
    return {};
  Notices notices;
  for (const Launch& launch : launches) {
    if (launch.program != 0 || launch.local.empty()) continue;
    Shape local = launch.local;
    local.resize(3, 1);
    const std::string prefix = join(local, "-") + "-";
    if (std::ranges::any_of(code->variants, [&](const std::string& variant) {
          return variant.starts_with(prefix);
        }))
      continue;
    notices.push_back(
        fmt::format("{} has no code for work-groups of {}, so {} compiles at the first launch; "
                    "compile it with --local {}",
                    configuration.kernel.path, crossed(launch.local), driver.short_name,
                    join(launch.local, ",")));
  }
  return notices;
}

}  // namespace cldyno
