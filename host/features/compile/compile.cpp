#include "features/compile/compile.hpp"

#include "engine/building.hpp"
#include "engine/machine_code.hpp"
#include "planner/fixed_values.hpp"
#include "planner/sequence.hpp"
#include "support/folders.hpp"
#include "support/text.hpp"
#include "toolchain/assembly.hpp"
#include "toolchain/clang.hpp"
#include "workload/catalog.hpp"
#include "workload/launch_spec.hpp"
#include "workload/precompiled.hpp"

namespace cldyno {
namespace {

// What a header's expressions see when no device is named: the least that GPUs offer.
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

// The launches that the binary should be ready for, as far as their work-group sizes are known.
std::vector<Launch> likely_launches(const Row& row) {
  std::vector<Launch> launches;
  for (const Launch& planned : row.draft.plan.launches) {
    for (const Entry& entry : row.signatures.front()) {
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

Signature chosen_entries(const Row& row, const Signature& all) {
  if (all.empty()) fail(Exit::build, "{} has no __kernel function; add one", row.setup.kernel.path);
  Signature chosen;
  for (const Launch& launch : row.draft.plan.launches) {
    if (launch.program != 0) continue;
    if (launch.entry.empty()) return all;
    const Entry& entry = choose_entry(row.draft.plan.programs.front(), all, launch.entry);
    if (find_named(chosen, entry.name) == nullptr) chosen.push_back(entry);
  }
  return chosen;
}

void check_values_used(const Row& row) {
  if (!row.workload->open) return;
  std::string used = expressions_in(row.draft.launch);
  for (const auto& [name, value] : row.setup.bindings) used += value.text + "\n";
  for (const std::string& name : keys_of(row.setup.bindings)) {
    if (mentions(used, name) || mentions(row.setup.kernel.source, name)) continue;
    fail(Exit::usage, "nothing uses '{0}'; for a macro, write -D {0}=VALUE", name);
  }
}

std::string packaged(const Request& request, const Row& row, const Program& code,
                     const std::vector<std::string>& variants) {
  return request.raw
             ? code.payload
             : wrap_precompiled(freeze(row.setup, row.draft, code, variants), request.output);
}

void compile_on_device(Session& session, Row& row, Compilation& result) {
  build_programs(session, row);
  throw_if_failed(row);
  result.entries = chosen_entries(row, row.signatures.front());
  if (result.kind.empty()) return;
  auto launches = likely_launches(row);
  const DriverTraits& driver = row.setup.device.driver_traits;
  if (result.kind == "binary") add_other_grids(driver.small_grid_limit, launches);
  const Binary binary = take_binary(session, row, launches, result.kind == "asm");
  if (result.kind == "asm") {
    const Assembly assembly =
        disassemble(binary, result.entries, launches, row.setup.timeout_seconds);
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
  result.output =
      packaged(session.request, row,
               precompiled(row.code.front(), Route::binary, binary.payload, row.signatures.front()),
               binary.variants);
}

}  // namespace

Compilation run_compilation(const Request& request, Runner& runner, const Observer& observer) {
  if (!is_kernel_file(request.target))
    fail(Exit::usage,
         "compile takes a .cl file, and {} is none; `cldyno list WORKLOAD` shows where a "
         "workload's are",
         request.target);
  const bool portable = request.emit == "spirv" || request.emit == "spir" || request.emit == "llvm";
  const bool no_device = portable && request.devices.empty();
  Session session(request, runner, observer);
  Row row =
      session.wanted_rows(no_device ? std::optional(portable_device()) : std::nullopt).front();
  if (row.setup.kernel.precompiled)
    fail(Exit::usage, "{} is compiled already; give its source", request.target);
  row.setup.only_compiles = true;
  resolve_program(*row.workload, row.setup, row.draft);
  check_values_used(row);
  row.draft.plan.programs.resize(1);
  const Program& program = row.draft.plan.programs.front();
  Compilation result{request.target,
                     request.emit,
                     no_device ? std::nullopt : std::optional(row.setup.device),
                     program.defines,
                     {},
                     {},
                     {}};
  if (no_device && mentions(expressions_in(row.draft.launch), "device") && !program.defines.empty())
    session.note(
        {"the kernel's defaults depend on the device, and are those for a small GPU; --device "
         "chooses another's"});
  if (request.emit == "llvm") {
    result.output = compile_to_llvm(program, request.timeout_seconds);
  } else if (portable) {
    const Program code =
        compile_portable(program, parse_route(request.emit), request.timeout_seconds);
    result.entries = chosen_entries(row, code.signature);
    result.output = packaged(request, row, code, {});
  } else {
    compile_on_device(session, row, result);
  }
  return result;
}

}  // namespace cldyno
