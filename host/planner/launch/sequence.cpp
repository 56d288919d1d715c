#include "planner/launch/sequence.hpp"

#include "planner/launch/geometry.hpp"
#include "planner/launch/parameters.hpp"
#include "planner/problem/buffers.hpp"
#include "support/text.hpp"
#include "workload/kernel_file.hpp"

namespace cldyno {
namespace {

// A step with a global size of its own has its own local size too, or none.
void inherit_geometry(const LaunchSpec& launch, LaunchStep& step) {
  if (step.offset.empty() && (step.global.empty() || step.file.empty()))
    step.offset = launch.offset;
  if (!step.global.empty()) return;
  step.global = launch.global;
  step.piece = launch.piece;
  if (step.local.empty()) step.local = launch.local;
}

void order_launches(const Workload& workload, const std::vector<LaunchStep>& steps, Plan& plan) {
  const auto repeats = [](const LaunchStep& step) { return !step.once; };
  const auto begin = steps.begin();
  if (std::ranges::none_of(steps, repeats))
    fail_at(workload.path,
            "every launch runs once, which leaves nothing to time; remove 'once' from one");
  for (auto step = begin; step != steps.end(); ++step) {
    if (!step->once) continue;
    const bool follows = std::any_of(begin, step, repeats);
    if (follows && std::any_of(step, steps.end(), repeats))
      fail_at(workload.path,
              "{} runs once, so it must come before or after all that repeat; move it",
              step->entry);
    plan.launches[static_cast<std::size_t>(step - begin)].when =
        follows ? When::after : When::before;
  }
}

// A payload may not tell signs, nor what a pointer is really to.
void check_agrees(const Parameter& given, const Parameter& known) {
  if (given.space == Parameter::Space::opaque) return;
  const ElementType type = element_type({given.type, "--arguments"});
  const auto known_type = parse_element_type(known.type);
  const bool by_value = given.space == Parameter::Space::value;
  if (known.type.empty() || (by_value == (known.space == Parameter::Space::value) &&
                             (!by_value || !known_type ||
                              (known_type->bytes() == type.bytes() &&
                               is_real(known_type->scalar) == is_real(type.scalar)))))
    return;
  fail(Exit::usage,
       "--arguments: {} is a {}{} in the code, not a {}{}; correct the type or the order",
       given.name, known.type, known.space == Parameter::Space::value ? "" : "*", given.type,
       by_value ? "" : "*");
}

// Completes a raw payload's parameter with what the user has declared of it.
void name_parameter(const Parameter& given, const Plan& plan, Parameter& parameter) {
  parameter.name = given.name;
  if (!given.type.empty()) {
    check_agrees(given, parameter);
    parameter = given;
  } else if (const Buffer* buffer = find_named(plan.buffers, parameter.name);
             buffer != nullptr && parameter.type.empty()) {
    parameter = {parameter.name, buffer->type.name(), Parameter::Space::global};
  }
  if (!parameter.type.empty()) return;
  fail(Exit::usage,
       "--arguments: the driver does not tell the type of {0}; write {0}:int, or '{0}:float*' for "
       "a buffer",
       parameter.name);
}

void name_parameters(const Kernel& kernel, const Plan& plan, Entry& entry) {
  const auto& order = kernel.declared_parameters;
  if (order.empty() && !contains(entry.parameters, "", &Parameter::name)) return;
  if (order.empty() && !kernel.source.empty())
    fail(Exit::usage,
         "the file of --source has no kernel {}; give the one that {} was compiled from",
         entry.name, kernel.path);
  if (order.size() != entry.parameters.size()) {
    fail(Exit::usage,
         "{} takes {}, {}; give {}--arguments NAME,NAME:TYPE,... in their order, or --source "
         "FILE.cl",
         entry.name, counted(entry.parameters.size(), "argument"),
         order.empty() ? "whose names " + kernel.path + " does not carry"
                       : fmt::format("not {}", order.size()),
         order.empty() ? "" : "all with ");
  }
  for (std::size_t i = 0; i < order.size(); ++i)
    name_parameter(order[i], plan, entry.parameters[i]);
}

}  // namespace

const Entry& choose_entry(const Program& program, const Signature& entries,
                          const std::string& name) {
  if (entries.empty()) fail(Exit::build, "{} has no __kernel function; add one", program.path);
  if (!program.function.empty() || (name.empty() && entries.size() == 1)) return entries.front();
  if (const Entry* entry = find_named(entries, name)) return *entry;
  if (name.empty()) {
    fail(Exit::usage,
         "{} has several kernels ({}); choose one with --entry, or repeat that for a sequence",
         program.path, join(names_of(entries)));
  }
  fail(Exit::usage, "{} has no kernel function '{}'{}", program.path, name,
       suggestion(name, names_of(entries)));
}

std::vector<LaunchStep> own_launches(const LaunchSpec& spec) {
  std::vector<LaunchStep> steps =
      spec.sequence.empty() ? std::vector<LaunchStep>(1) : spec.sequence;
  std::erase_if(steps, [](const LaunchStep& step) { return !step.file.empty(); });
  for (LaunchStep& step : steps) inherit_geometry(spec, step);
  return steps;
}

std::vector<LaunchStep> plan_sequence(const Configuration& configuration, const LaunchSpec& spec,
                                      Scope& scope, Plan& plan) {
  const Workload& workload = *configuration.workload;
  std::vector<LaunchStep> steps = spec.sequence;
  if (!contains(steps, "", &LaunchStep::file)) {
    if (!steps.empty())
      fail_at(workload.path,
              "every [[launch]] names a file; leave 'file' out of the one that is the kernel under "
              "test");
    steps.emplace_back();
  }
  if (!configuration.kernel.is_opencl() && steps.size() > 1)
    fail(Exit::device,
         "{} launches several kernels in a step, which needs an OpenCL device; choose one",
         workload.name);
  const LaunchSpec shared = widened(workload.launch, workload);
  for (LaunchStep& step : steps) {
    Launch& launch = plan.launches.emplace_back();
    launch.entry = step.entry;
    if (step.file.empty()) {
      inherit_geometry(spec, step);
      continue;
    }
    Kernel kernel = load_kernel(step.file);
    kernel.launch = widened(std::move(kernel.launch), workload);
    inherit_geometry(kernel.launch, step);
    inherit_geometry(shared, step);
    step.fold = kernel.launch.fold;
    const Program program = further_program(kernel, plan.programs.front(), spec, scope);
    if (!contains(plan.programs, program)) plan.programs.push_back(program);
    launch.program =
        static_cast<std::size_t>(std::ranges::find(plan.programs, program) - plan.programs.begin());
  }
  order_launches(workload, steps, plan);
  for (std::size_t i = 0; configuration.kernel.is_opencl() && i < steps.size(); ++i) {
    const bool provisional = workload.open || configuration.only_compiles;
    resolve_geometry(configuration.device, plan.programs[plan.launches[i].program], steps[i],
                     provisional, scope, plan.launches[i]);
    if (steps[i].global.empty() && !provisional) {
      fail(Exit::usage, "{} has no global size; give --global, or 'global' in its header",
           plan.programs[plan.launches[i].program].path);
    }
  }
  return steps;
}

std::vector<Entry> choose_entries(const Kernel& kernel, std::span<const Signature> signatures,
                                  std::vector<LaunchStep>& steps, Plan& plan) {
  std::vector<Entry> entries;
  std::vector<std::string> taken;
  for (Launch& launch : plan.launches) {
    Entry& entry = entries.emplace_back(
        choose_entry(plan.programs[launch.program], signatures[launch.program], launch.entry));
    launch.entry = entry.name;
    if (launch.program == 0) name_parameters(kernel, plan, entry);
    if (launch.program == 0) append(taken, names_of(entry.parameters));
  }
  for (auto i = std::ssize(steps); i-- > 0;) {
    const std::string& argument = steps[static_cast<std::size_t>(i)].unless;
    if (argument.empty() || !contains(taken, argument)) continue;
    steps.erase(steps.begin() + i);
    entries.erase(entries.begin() + i);
    plan.launches.erase(plan.launches.begin() + i);
  }
  return entries;
}

}  // namespace cldyno
