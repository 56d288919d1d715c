#include "features/compile/compile.hpp"

#include "engine/build/building.hpp"
#include "engine/build/dialect.hpp"
#include "engine/expand/expansion.hpp"
#include "planner/launch/precompiled_values.hpp"
#include "planner/launch/sequence.hpp"
#include "planner/planner.hpp"
#include "source/program_code.hpp"
#include "support/text.hpp"
#include "toolchain/assembly.hpp"
#include "toolchain/clang.hpp"
#include "workload/catalog.hpp"
#include "workload/launch_spec.hpp"
#include "workload/precompiled.hpp"

namespace cldyno {
namespace {

// A header's expressions see this device when none is named. It has the least that GPUs offer.
Device portable_device() {
  Device device;
  device.type = DeviceType::gpu;
  device.name = "a portable device";
  device.compute_units = 16;
  device.max_work_group = 256;
  device.local_memory_bytes = 32 << 10;
  device.features = {"double"};
  return device;
}

// Returns the launches that the binary should be ready for, as far as their work-group sizes are
// known.
std::vector<Launch> likely_launches(const Execution& execution) {
  std::vector<Launch> launches;
  for (const Launch& planned : execution.plan().launches) {
    for (const Entry& entry : execution.build.signatures.front()) {
      if (planned.program != 0 || (!planned.entry.empty() && planned.entry != entry.name)) continue;
      Launch launch = planned;
      launch.entry = entry.name;
      if (launch.local.empty()) launch.local = entry.required_local;
      if (launch.global.empty()) launch.global = launch.local;
      if (!launch.global.empty()) launches.push_back(launch);
    }
  }
  return launches;
}

// The file may meet a small grid or a large one, and some drivers make separate code for each.
void add_other_grids(std::int64_t limit, std::vector<Launch>& launches) {
  if (limit == 0) return;
  for (Launch launch : std::vector(launches)) {
    if (launch.local.empty()) continue;
    launch.global = {std::ranges::max(launch.global) < limit ? limit : 1};
    launches.push_back(launch);
  }
}

Signature chosen_entries(const Execution& execution, const Signature& all) {
  if (all.empty())
    fail(Exit::build, "{} has no __kernel function; add one",
         execution.configuration().kernel.path);
  Signature chosen;
  for (const Launch& launch : execution.plan().launches) {
    if (launch.program != 0) continue;
    if (launch.entry.empty()) return all;
    const Entry& entry = choose_entry(execution.plan().programs.front(), all, launch.entry);
    if (find_named(chosen, entry.name) == nullptr) chosen.push_back(entry);
  }
  return chosen;
}

void check_values_used(const Execution& execution) {
  if (!execution.configuration().workload->open) return;
  std::vector<Value> used = values_in(execution.prepared().launch);
  append(used, values_of(execution.configuration().bindings));
  const ProgramCode code(execution.plan().programs.front());
  for (const std::string& name : keys_of(execution.configuration().bindings)) {
    if (any_mentions(used, name) || code.words().contains(name)) continue;
    fail(Exit::usage, "nothing uses '{0}'; for a macro, write -D {0}=VALUE", name);
  }
}

std::string packaged(const CompileOptions& options, const Execution& execution, const Program& code,
                     const std::vector<std::string>& variants) {
  return options.raw ? code.payload.str()
                     : wrap_precompiled(precompiled_kernel(execution.prepared(), code, variants),
                                        options.destination);
}

void compile_on_device(Session& session, Execution& execution, const CompileOptions& options,
                       Compilation& result) {
  build_programs(session, execution);
  execution.throw_if_failed();
  result.entries = chosen_entries(execution, execution.build.signatures.front());
  if (options.emit == Emit::nothing) return;
  auto launches = likely_launches(execution);
  const DriverTraits& driver = execution.device().driver_traits;
  if (options.emit == Emit::binary) add_other_grids(driver.small_grid_limit, launches);
  const Binary binary = take_binary(session, execution, launches, options.emit == Emit::assembly);
  if (options.emit == Emit::assembly) {
    const Assembly assembly =
        disassemble(binary, result.entries, launches, execution.configuration().timeout_seconds);
    result.output = assembly.text;
    result.summaries = assembly.summaries;
    session.note(assembly.notices);
    return;
  }
  if (launches.empty() && driver.compiles_per_local_size) {
    session.note(
        {driver.short_name +
         " compiles again for each work-group size; give --local, or --global, and the binary "
         "will hold that code too"});
  }
  result.output = packaged(options, execution,
                           precompiled(execution.build.code.front(), Route::binary, binary.payload,
                                       execution.build.signatures.front()),
                           binary.variants);
}

}  // namespace

Compilation run_compilation(Session& session, const Experiment& experiment,
                            const CompileOptions& options) {
  if (!is_kernel_file(experiment.target))
    fail(Exit::usage,
         "compile takes a .cl file, and {} is none; `cldyno list WORKLOAD` shows where a "
         "workload's are",
         experiment.target);
  const Emit emit = options.emit;
  const bool portable = emit == Emit::spirv || emit == Emit::spir || emit == Emit::llvm;
  const bool no_device = portable && experiment.devices.empty();
  Configuration configuration =
      expand(session, experiment, no_device ? std::optional(portable_device()) : std::nullopt)
          .front();
  if (configuration.kernel.precompiled)
    fail(Exit::usage, "{} is compiled already; give its source", experiment.target);
  configuration.only_compiles = true;
  Notices of_a_run;
  Prepared prepared = prepare(configuration, of_a_run);
  prepared.plan.programs.resize(1);
  Execution execution(std::move(prepared));
  check_values_used(execution);

  const Program& program = execution.plan().programs.front();
  Compilation result;
  result.source = experiment.target;
  result.kind = name_of(emit);
  if (!no_device) result.device = configuration.device;
  result.defines = program.defines;
  if (no_device && any_mentions(values_in(execution.prepared().launch), "device") &&
      !program.defines.empty())
    session.note(
        {"the kernel's defaults depend on the device, and are those for a small GPU; --device "
         "chooses another's"});
  if (emit == Emit::llvm) {
    result.output =
        compile_to_llvm(no_device ? in_portable_dialect(program)
                                  : in_device_dialect(session, execution, program, Reader::driver),
                        configuration.timeout_seconds);
  } else if (portable) {
    const Route route = emit == Emit::spirv ? Route::spirv : Route::spir;
    const Program code = no_device ? compile_portable(in_portable_dialect(program), route,
                                                      configuration.timeout_seconds)
                                   : translate_for_device(session, execution, program, route);
    result.entries = chosen_entries(execution, code.signature);
    result.output = packaged(options, execution, code, {});
  } else {
    compile_on_device(session, execution, options, result);
  }
  return result;
}

}  // namespace cldyno
