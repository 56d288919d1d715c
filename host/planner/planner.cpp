#include "planner/planner.hpp"

#include "data/array_file.hpp"
#include "planner/arguments/arguments.hpp"
#include "planner/arguments/structs.hpp"
#include "planner/launch/footprint.hpp"
#include "planner/launch/geometry.hpp"
#include "planner/launch/grid_fold.hpp"
#include "planner/launch/parameters.hpp"
#include "planner/launch/placement.hpp"
#include "planner/launch/precompiled_values.hpp"
#include "planner/launch/reference_kernel.hpp"
#include "planner/launch/sequence.hpp"
#include "planner/standalone/missing_values.hpp"
#include "support/caller.hpp"
#include "support/text.hpp"
#include "verify/inputs/planned_runs.hpp"

namespace cldyno {
namespace {

// A header that names a workload's file is that of a copy, which suits its original too.
bool is_foreign(const Kernel& kernel, const Workload& workload) {
  return !kernel.workload.empty() && kernel.workload != workload.name &&
         !kernel.workload.ends_with(".toml") && !contains(workload.kernel_paths, kernel.path);
}

// Calls the planner's stages in order, and collects what they return. No stage sees this class.
class Planner {
 public:
  Planner(Prepared start, Notices& notices) : prepared(std::move(start)), notices_(notices) {}

  void prepare() {
    prepare_alone();
    if (uses_reference_kernel(configuration_)) prepare_reference();
  }

  void bind(const std::vector<Signature>& signatures, double host_bytes) {
    const std::vector<Entry> entries =
        choose_entries(configuration_.kernel, signatures, prepared.steps, plan_);
    auto all_entries = entries;
    for (const Signature& signature : signatures) append(all_entries, signature);
    adopt_structs(configuration_, all_entries, scope_, plan_, notices_);
    bind_arguments(entries);

    append(notices_, missing_variants(configuration_, plan_.launches));
    if (plan_.placement.end_to_end) {
      plan_.chunks = plan_chunks(configuration_, plan_,
                                 [&](std::int64_t size) { return plan_part(signatures, size); });
    }
    if (prepared.reference) bind_reference(signatures);
    plan_verification(configuration_, scope_, plan_, notices_);
    check_memory(configuration_.device, plan_, host_bytes);
    // The rules come last, since one may read a whole buffer.
    append(notices_, check_rules(workload_, scope_));
  }

  Prepared prepared;

 private:
  void prepare_alone() {
    plan_.placement = placement_of(configuration_);
    plan_.on_host_cores = configuration_.device.on_host_cores();
    if (configuration_.cold_caches) plan_.evict_bytes = eviction_bytes(configuration_.device);
    plan_.timeout_seconds = configuration_.timeout_seconds;
    plan_.wants_thumbnail = configuration_.wants_thumbnail;
    plan_.each_command = configuration_.each_command;
    if (is_foreign(configuration_.kernel, workload_)) {
      notices_.push_back(fmt::format("{} was written for the workload {}, not {}",
                                     configuration_.kernel.path, configuration_.kernel.workload,
                                     workload_.name));
    }
    prepared.launch = launch_spec_of(configuration_);
    define_parameters(configuration_, prepared.launch, scope_);
    for (const auto& [name, value] : configuration_.flags.defines)
      prepared.params[name] = value.spelling();
    prepare_problem();
    check_requirements(configuration_.kernel, prepared.launch, scope_);
    prepare_program();
    check_placement(configuration_.device, plan_.placement);
    prepared.steps = plan_sequence(configuration_, prepared.launch, scope_, plan_);
    if (!workload_.open) prepare_saves();
  }

  void prepare_problem() {
    if (workload_.open) {
      prepared.problem = open_problem(configuration_, scope_);
      MissingValues missing(configuration_);
      missing.check_defines(prepared.launch, scope_);
      missing.refuse();
      return;
    }
    plan_.buffers = resolve_problem(configuration_, prepared.symbols, prepared.problem, notices_);
    fold_grids(configuration_, scope_, plan_);
    plan_.variables = prepared.problem.variables;
    plan_.steps = prepared.problem.steps;
    plan_.swap = workload_.swap;
    plan_.outputs = workload_.verify.outputs;
  }

  void prepare_program() {
    MainProgram main = main_program(configuration_, prepared.launch, scope_);
    append(notices_, main.notices);
    prepared.params = std::move(main.params);
    prepared.unread_defines = std::move(main.unread_defines);
    Program& program = plan_.programs.emplace_back(std::move(main.program));
    if (!configuration_.only_compiles) check_route(configuration_);
    if (configuration_.kernel.precompiled) {
      // A workload only permits flushing, so it can take code that keeps denormals.
      LaunchSpec asked = prepared.launch;
      if (asked.denormals == Denormals::flush) asked.denormals = configuration_.flags.denormals;
      program = adopt_precompiled(configuration_.kernel, program, asked, plan_.variables, notices_);
    }
  }

  void prepare_saves() {
    plan_.saves.clear();
    for (Save save : configuration_.saves) {
      // The Python package takes every output, since it cannot know their names.
      if (is_callers(save.path)) {
        for (const std::string& name : plan_.outputs) plan_.saves.push_back({name, save.path});
        continue;
      }
      located("--save", [&] {
        const Buffer& buffer = buffer_named(plan_.buffers, save.buffer);
        if (is_picture(save.path) && buffer.layout.shape.size() == 1)
          save.picture_shape = picture_shape(plan_, buffer);
        check_save(save, buffer);
      });
      plan_.saves.push_back(save);
    }
  }

  void prepare_reference() {
    const ReferenceRun run = reference_run(configuration_);
    Notices repeated;
    Planner reference({run.configuration}, repeated);
    try {
      reference.prepare_alone();
    } catch (const Error& error) {
      throw error.prefixed(run.context);
    }
    if (const Shape fold = fold_of(reference.plan_); !fold.empty()) {
      notices_.push_back(
          fmt::format("the reference {} gets its grids in bricks of {}, as its file's header asks",
                      run.configuration.kernel.path, crossed(fold)));
    }
    prepared.first_reference_program = plan_.programs.size();
    append(plan_.programs, reference.plan_.programs);
    prepared.reference = std::make_shared<Prepared>(std::move(reference.prepared));
    append(notices_, run.notices);
  }

  // The reference and the chunks have the structs of the whole plan.
  void adopt_layouts(const Plan& whole) {
    for (Buffer& buffer : plan_.buffers) {
      buffer.fields = buffer_named(whole.buffers, buffer.name).fields;
      if (!find_named(workload_.buffers, buffer.name)->sized_by_kernel) continue;
      set_row_length(buffer, buffer_named(whole.buffers, buffer.name).layout.nx);
    }
  }

  void bind_arguments(const std::vector<Entry>& entries) {
    bind_launches({configuration_, prepared.launch, prepared.symbols}, prepared.steps, entries,
                  plan_);
    check_folds_agree(configuration_.kernel, prepared.steps, plan_, scope_);
  }

  void bind_reference(const std::vector<Signature>& signatures) {
    const std::size_t first = prepared.first_reference_program;
    Notices repeated;
    Planner reference(*prepared.reference, repeated);
    const auto entries = choose_reference_entries(
        reference.configuration_, std::span(signatures).subspan(first),
        plan_.launches.front().entry, reference.prepared.steps, reference.plan_);
    plan_.reference_types =
        adopt_reference_types(entries, reference.prepared.steps, reference.plan_);
    reference.adopt_layouts(plan_);
    reference.bind_arguments(entries);
    for (const Buffer& buffer : reference.plan_.buffers) {
      if (buffer.layout.fold != buffer_named(plan_.buffers, buffer.name).layout.fold)
        plan_.reference_layouts[buffer.name] = buffer.layout;
      if (buffer.on_device && !buffer.written) plan_.reference_inputs.push_back(buffer.name);
    }
    plan_.reference_launches = reference.plan_.launches;
    for (Launch& launch : plan_.reference_launches) launch.program += first;
    plan_.own_reference = is_own_reference(plan_, prepared.unread_defines);
  }

  // Plans the same kernel with the same values, on `size` elements of the split axis.
  [[nodiscard]] Plan plan_part(const std::vector<Signature>& signatures, std::int64_t size) const {
    Notices repeated;
    Planner part({chunk_configuration(prepared, size)}, repeated);
    part.prepare_alone();
    const auto& programs = part.plan_.programs;
    if (!std::equal(programs.begin(), programs.end(), plan_.programs.begin())) {
      fail(Exit::device,
           "{} has {} fixed at compile time, so it cannot run in chunks; pass it as an argument",
           configuration_.kernel.name, workload_.split);
    }
    const auto entries =
        choose_entries(configuration_.kernel, signatures, part.prepared.steps, part.plan_);
    part.adopt_layouts(plan_);
    part.bind_arguments(entries);
    return part.plan_;
  }

  const Configuration& configuration_ = prepared.configuration;
  const Workload& workload_ = *configuration_.workload;
  Plan& plan_ = prepared.plan;
  Scope& scope_ = prepared.symbols.scope;
  Notices& notices_;
};

}  // namespace

PlanningError::PlanningError(const Error& cause, Prepared so_far)
    : Error(cause),
      status(dynamic_cast<const Unsupported*>(&cause) != nullptr ? Status::unsupported
                                                                 : status_of(cause)),
      progress(std::make_shared<Prepared>(std::move(so_far))) {}

Prepared prepare(Configuration configuration, Notices& notices) {
  Planner planner({std::move(configuration)}, notices);
  try {
    planner.prepare();
  } catch (const Error& error) {
    throw PlanningError(error, std::move(planner.prepared));
  }
  return std::move(planner.prepared);
}

Plan bind(const Prepared& prepared, const std::vector<Signature>& signatures, double host_bytes,
          Notices& notices) {
  Planner planner(prepared, notices);
  try {
    planner.bind(signatures, host_bytes);
  } catch (const Error& error) {
    throw PlanningError(error, std::move(planner.prepared));
  }
  return std::move(planner.prepared.plan);
}

}  // namespace cldyno
