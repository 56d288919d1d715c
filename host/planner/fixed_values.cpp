#include "planner/fixed_values.hpp"

#include <filesystem>

#include "support/text.hpp"

namespace cldyno {
namespace {

// "; it was compiled for nx=64 ny=64", of the variables that have other values now.
std::string other_sizes(const Precompiled& code, const Draft& draft) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : draft.result.variables) {
    const auto then = code.variables.find(name);
    if (then != code.variables.end() && then->second != value.text())
      parts.push_back(name + "=" + then->second);
  }
  return parts.empty() ? "" : " (" + join(parts, " ") + ")";
}

void check_defines(const Kernel& kernel, const Draft& draft) {
  const Precompiled& code = *kernel.precompiled;
  for (const auto& [name, value] : draft.plan.programs.front().defines) {
    const auto frozen = code.defines.find(name);
    if (frozen != code.defines.end() && frozen->second == value) continue;
    if (frozen == code.defines.end()) {
      throw Unsupported(
          Exit::usage,
          fmt::format("{} was compiled without {}, which cannot be defined now; leave it out, "
                      "or compile {} again with it",
                      kernel.path, name, code.source_name));
    }
    const std::string& formula = draft.launch.defines.at(name).text;
    throw Unsupported(
        Exit::usage,
        fmt::format(
            "{0} has {1}={2} frozen, but this run has {1}={3}{4}; use the values that it was "
            "compiled with{5}, or compile {6} again",
            kernel.path, name, frozen->second, value, formula == value ? "" : ", from " + formula,
            formula == value ? "" : other_sizes(code, draft), code.source_name));
  }
}

void check_options(const Kernel& kernel, const LaunchSpec& launch) {
  const Precompiled& code = *kernel.precompiled;
  std::string asked;
  for (const std::string& word : words_of(launch.build_options)) {
    if (!contains(words_of(code.options), word)) asked = word;
  }
  if (!launch.denormals.empty() && (launch.denormals == "flush") != code.flush_denormals)
    asked = "--denormals " + launch.denormals;
  if (asked.empty()) return;
  throw Unsupported(
      Exit::usage,
      fmt::format(
          "{} has its options frozen, and {} is not among them; leave it out, or compile {} "
          "again with it",
          kernel.path, asked, code.source_name));
}

bool follows_device_alone(const Formula& formula) {
  if (formula.text.find("device.") == std::string::npos) return false;
  return std::ranges::all_of(names_in(parse_expression(formula.text)),
                             [](const std::string& name) { return name.starts_with("device."); });
}

}  // namespace

bool is_made_for(const Precompiled& code, const Device& device) {
  if (code.route != Route::binary) return contains(device.features, name_of(code.route));
  return !code.wrapped || (code.device == device.name && code.platform == device.platform &&
                           code.driver == device.driver);
}

void check_route(const Configuration& setup, Route route) {
  const Device& device = setup.device;
  if (route > Route::binary && !contains(device.features, name_of(route))) {
    fail(Exit::device,
         "{} with the driver {} {} takes no {}; use the source or a binary, or a device that lists "
         "'{}' in `cldyno devices`",
         device.name, device.platform, device.driver,
         route == Route::spirv ? "SPIR-V (it reports no IL version)"
                               : "SPIR bitcode (it lacks cl_khr_spir)",
         name_of(route));
  }
  const auto& code = setup.kernel.precompiled;
  if (!code || is_made_for(*code, device)) return;
  fail(Exit::device,
       "{} is a binary for another device or driver: {} with {} {}, and not {} with {} {}; compile "
       "{} again here",
       setup.kernel.path, code->device, code->platform, code->driver, device.name, device.platform,
       device.driver, code->source_name);
}

void adopt_precompiled(const Configuration& setup, Draft& draft) {
  const Kernel& kernel = setup.kernel;
  const Precompiled& code = *kernel.precompiled;
  Program& program = draft.plan.programs.front();
  program.route = code.route;
  program.payload = code.payload;
  // With --source, building that gives a better signature than a bare payload has.
  if (kernel.source.empty()) program.signature = code.signature;
  if (!code.wrapped) {
    if (!program.defines.empty()) {
      draft.notices.push_back(fmt::format(
          "{} does not record its defines, so these must be the ones that it was compiled with: {}",
          kernel.path, join(assignments(program.defines), " ")));
    }
    return;
  }
  check_defines(kernel, draft);
  check_options(kernel, draft.launch);
  draft.result.build_options = program.options = code.options;
  draft.result.flush_denormals = program.flush_denormals = code.flush_denormals;
  draft.result.source_hash = program.source_hash = code.source_hash;
}

Kernel freeze(const Configuration& setup, const Draft& draft, const Program& code,
              const std::vector<std::string>& variants) {
  Precompiled frozen;
  frozen.route = code.route;
  frozen.payload = code.payload;
  frozen.signature = code.signature;
  frozen.source_name = std::filesystem::path(code.path).filename();
  frozen.source_hash = code.source_hash;
  frozen.defines = code.defines;
  frozen.options = code.options;
  frozen.flush_denormals = code.flush_denormals;
  frozen.variants = variants;
  for (const auto& [name, value] : draft.result.variables) {
    if (contains(draft.settable, name)) frozen.variables[name] = value.text();
  }
  for (const auto& [name, value] : setup.bindings) {
    if (draft.plan.buffers.empty()) frozen.variables[name] = value.text;
  }
  if (code.route == Route::binary) {
    frozen.device = setup.device.name;
    frozen.platform = setup.device.platform;
    frozen.driver = setup.device.driver;
  }
  Kernel kernel = setup.kernel;
  kernel.precompiled = std::make_shared<Precompiled>(frozen);
  kernel.flags = setup.flags;
  // A choice stays made. A define that follows the sizes stays a formula, so that a run can be held
  // to it.
  for (const auto& [name, formula] : draft.launch.defines) {
    if (find_named(draft.launch.tunables, name) != nullptr || follows_device_alone(formula))
      kernel.flags.defines[name] = {code.defines.at(name), formula.where};
  }
  for (LaunchSpec* launch : {&kernel.launch, &kernel.flags}) {
    launch->build_options.clear();
    launch->include_folders.clear();
    launch->denormals.clear();
  }
  return kernel;
}

void check_variants(const Configuration& setup, Draft& draft) {
  const auto& code = setup.kernel.precompiled;
  const DriverTraits& driver = setup.device.driver_traits;
  if (!code || !code->wrapped || code->route != Route::binary || !driver.compiles_per_local_size)
    return;
  for (const Launch& launch : draft.plan.launches) {
    if (launch.program != 0 || launch.local.empty()) continue;
    Shape local = launch.local;
    local.resize(3, 1);
    const std::string prefix = fmt::format("{}-", join(local, "-"));
    if (std::ranges::any_of(code->variants, [&](const std::string& variant) {
          return variant.starts_with(prefix);
        }))
      continue;
    draft.notices.push_back(fmt::format(
        "{} has no code for work-groups of {}, so {} compiles at the first launch; "
        "compile it with --local {}",
        setup.kernel.path, crossed(launch.local), driver.short_name, join(launch.local, ",")));
  }
}

}  // namespace cldyno
