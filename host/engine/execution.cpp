#include "engine/execution.hpp"

#include <filesystem>

#include "planner/launch/placement.hpp"
#include "planner/launch/precompiled_values.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace cldyno {

Execution::Execution(Prepared prepared) { replan(std::move(prepared)); }

void Execution::replan(Prepared prepared) {
  prepared_ = std::move(prepared);
  description_ = describe_configuration(prepared_);
}

void Execution::replan(Plan bound) {
  prepared_.plan = std::move(bound);
  description_ = describe_configuration(prepared_);
}

Plan Execution::runnable_plan() const {
  Plan runnable = plan();
  runnable.sources = runnable.programs;
  runnable.programs = build.code;
  runnable.launch_timeout_seconds = launch_timeout_seconds;
  return runnable;
}

Plan Execution::uncached_plan() const {
  Plan runnable = runnable_plan();
  if (description_.route == Route::source) runnable.programs.front() = plan().programs.front();
  return runnable;
}

void Execution::fail(Status status, const std::string& message, std::optional<Exit> exit) {
  status_ = status;
  exit_ = exit.value_or(exit_of(status));
  message_ = message;
}

bool Execution::survives(const Outcome& outcome) {
  if (!succeeded(outcome.status)) fail(outcome.status, outcome.message);
  return alive();
}

void Execution::pass(Status status, const std::string& message, std::int64_t compute_units) {
  status_ = status;
  message_ = message;
  description_.threads = compute_units;
}

void Execution::throw_if_failed() const {
  if (!alive()) throw Error(exit_, message_);
}

std::string result_id(const Description& result) {
  std::string text = fmt::format(
      "{}\n{}\n{}\n{} {} {}\n{}\n{} {}\n{} {}\n", result.workload, result.kernel,
      join(result.entries), name_of(result.device.type), result.device.name, result.device.platform,
      result.build_options, result.threads, result.flush_denormals, result.preset, result.steps);
  if (result.route != Route::source) text += name_of(result.route) + "\n";
  if (result.device.same_name_index != 0)
    text += fmt::format("twin {}\n", result.device.same_name_index);
  for (const auto& [name, value] : result.variables) text += name + "=" + value.text() + "\n";
  for (const auto* values : {&result.inputs, &result.params, &result.flags}) {
    for (const auto& [name, value] : *values) text += fmt::format("{}:{}\n", name, value);
  }
  return hash_text(text);
}

namespace {

std::map<std::string, std::string> flags_of(const Configuration& configuration,
                                            const Placement& placement) {
  const auto sizes = [](const std::vector<Value>& values) {
    return join(spellings_of(values), ",");
  };
  const Workload& workload = *configuration.workload;
  std::map<std::string, std::string> flags;
  if (configuration.cold_caches) flags["caches"] = "cold";
  if (!workload.swap.empty()) flags["swap"] = join(workload.swap);
  if (workload.open && configuration.steps) flags["steps"] = configuration.steps.spelling();
  for (const LaunchStep& step : configuration.flags.sequence) {
    if (!step.global.empty())
      flags["launches"] += sizes(step.global) + "/" + sizes(step.local) + " ";
    if (!step.offset.empty()) flags["offsets"] += sizes(step.offset) + " ";
  }
  if (!configuration.flags.global.empty()) flags["global"] = sizes(configuration.flags.global);
  if (!configuration.flags.local.empty()) flags["local"] = sizes(configuration.flags.local);
  if (!configuration.flags.offset.empty()) flags["offset"] = sizes(configuration.flags.offset);
  for (const std::filesystem::path prelude : configuration.flags.preludes)
    flags["preludes"] += prelude.filename().string() + " ";
  for (const auto& [name, format] : configuration.kernel.images)
    flags["image." + name] = format.text();
  if (placement.partition != Partition::none) flags["partition"] = name_of(placement.partition);
  if (placement.end_to_end) flags["buffers"] = placement.mapped ? "mapped" : "copied";
  if (placement.out_of_order) flags["chunks"] = std::to_string(configuration.chunks);
  return flags;
}

std::string reference_of(const Plan& plan) {
  std::vector<std::string> sources;
  if (!plan.reference.empty()) sources.push_back(plan.reference);
  for (const VerificationRun& run : plan.verifications) {
    for (const Buffer& expected : run.expected) sources.push_back(expected.fill.path);
  }
  if (!plan.checker.empty()) sources.push_back(join(plan.checker, " "));
  return join(sources);
}

std::vector<std::string> not_compared(const Plan& plan) {
  const auto compared = compared_outputs(plan);
  std::vector<std::string> names;
  for (const Buffer& buffer : plan.buffers) {
    // Any other buffer that can be written is checked to be unchanged, or holds the step before
    // one that is compared.
    const bool may_change =
        buffer.scratch || buffer.write_only || contains(plan.outputs, buffer.name) ||
        (contains(plan.swap, buffer.name) && !contains(compared, plan.swap[0]) &&
         !contains(compared, plan.swap[1]));
    if (!plan.verifications.empty() && plan.checker.empty() && buffer.written && may_change &&
        !contains(compared, buffer.name))
      names.push_back(buffer.name);
  }
  return names;
}

void describe_problem(const Workload& workload, const Problem& problem, Description& description) {
  description.workload = workload.name;
  description.unit = workload.unit;
  description.variables = problem.variables;
  description.headline =
      workload.positional.empty() && problem.steps != 0 ? problem.settable : workload.positional;
  description.inputs = problem.inputs;
  description.steps = problem.steps;
}

void describe_code(const Prepared& prepared, Description& description) {
  const Configuration& configuration = prepared.configuration;
  description.kernel = configuration.kernel.name;
  description.source_path = configuration.kernel.path;
  description.route = route_of(configuration);
  description.params = prepared.params;
  description.tuned = configuration.tuned;
  description.build_options = configuration.flags.build_options;
  description.fold = fold_of(prepared.plan);
  for (const Buffer& buffer : prepared.plan.buffers) {
    if (buffer.on_device && !buffer.layout.fold.empty()) description.folded.push_back(buffer.name);
  }
  if (prepared.plan.programs.empty()) return;
  const Program& program = prepared.plan.programs.front();
  description.defines = program.defines;
  description.flush_denormals = program.flush_denormals;
  description.source_hash = program.source_hash;
  if (configuration.kernel.is_opencl()) description.build_options = program.options;
}

void describe_launches(const Plan& plan, Description& description) {
  for (const Launch& launch : plan.launches) {
    description.launches.emplace_back(TimedLaunch{launch}).arguments.clear();
    if (!launch.entry.empty()) description.entries.push_back(launch.entry);
  }
  if (const Launch* main = main_launch(plan)) {
    description.global = main->global;
    description.local = main->local;
  }
}

}  // namespace

Description describe_configuration(const Prepared& prepared) {
  const Configuration& configuration = prepared.configuration;
  const Plan& plan = prepared.plan;
  Description description;
  description.label = configuration.label;
  description.preset = configuration.preset;
  description.device = configuration.device;
  description.threads = units_of(configuration);
  description.placement = plan.placement;
  description.chunks = std::max<std::int64_t>(1, std::ssize(plan.chunks));
  description.cold_caches = configuration.cold_caches;
  description.flags = flags_of(configuration, plan.placement);
  description.reference = reference_of(plan);
  description.not_compared = not_compared(plan);
  describe_problem(*configuration.workload, prepared.problem, description);
  for (const Buffer& buffer : plan.buffers)
    if (description.inputs.contains(buffer.name))
      description.lengths[buffer.name] = buffer.item_count();
  describe_code(prepared, description);
  describe_launches(plan, description);
  description.id = result_id(description);
  return description;
}

}  // namespace cldyno
