#include "spec/resolve.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"
#include "formats/array_file.hpp"
#include "spec/arguments.hpp"
#include "spec/chunks.hpp"
#include "spec/geometry.hpp"
#include "spec/kernel_file.hpp"
#include "spec/memory.hpp"
#include "spec/parameters.hpp"
#include "spec/placement.hpp"
#include "spec/problem.hpp"

namespace cldyno {
namespace {

// Names and values alone: nothing that depends on the driver's version or on a file's place.
std::string identify(const Result& result) {
  std::string text = fmt::format(
      "{}\n{}\n{}\n{} {} {}\n{}\n{} {}\n{} {}\n", result.workload, result.kernel, result.entry,
      name_of(result.device.type), result.device.name, result.device.platform, result.build_options,
      result.threads, result.flush_denormals, result.preset, result.steps);
  if (result.device.twin != 0) text += fmt::format("twin {}\n", result.device.twin);
  for (const auto& [name, value] : result.variables) text += name + "=" + value.text() + "\n";
  for (const auto* values : {&result.inputs, &result.params, &result.flags}) {
    for (const auto& [name, value] : *values) text += fmt::format("{}:{}\n", name, value);
  }
  return hash_text(text);
}

std::string texts_of(const std::vector<Formula>& formulas) {
  std::vector<std::string> texts(formulas.size());
  std::ranges::transform(formulas, texts.begin(), &Formula::text);
  return join(texts, ",");
}

void describe(const Workload& workload, const Setup& setup, Result& result) {
  result.workload = workload.name;
  result.unit = workload.unit;
  result.headline = workload.positional;
  result.kernel = setup.kernel.name;
  result.source_path = setup.kernel.path;
  result.device = setup.device;
  result.cold_caches = setup.cold_caches;
  if (setup.cold_caches) result.flags["caches"] = "cold";
  result.preset = setup.preset;
  result.build_options = setup.flags.build_options;
  result.flush_denormals = setup.flush_denormals;
  if (!setup.flags.global.empty()) result.flags["global"] = texts_of(setup.flags.global);
  if (!setup.flags.local.empty()) result.flags["local"] = texts_of(setup.flags.local);
}

// Three times the caches, since they don't always replace their oldest line.
std::int64_t eviction_bytes(const Device& device) {
  constexpr std::int64_t beyond_most_caches = 256 << 20;
  std::int64_t bytes = 0;
  for (const Cache& cache : device.caches) bytes += 3 * cache.bytes;
  return std::min(bytes != 0 ? bytes : beyond_most_caches, device.max_buffer_bytes);
}

void plan_saves(const Setup& setup, Plan& plan) {
  for (const Save& save : setup.saves) {
    located("--save", [&] { check_save(save, buffer_named(plan.buffers, save.buffer)); });
  }
  plan.saves = setup.saves;
}

// The id must be right also for a row that fails half way.
template <class Work>
void identified(Result& result, const Work& work) {
  try {
    work();
  } catch (const Error&) {
    result.id = identify(result);
    throw;
  }
  result.id = identify(result);
}

}  // namespace

void resolve_program(const Workload& workload, const Setup& setup, Draft& draft) {
  describe(workload, setup, draft.result);
  identified(draft.result, [&] {
    Plan& plan = draft.plan;
    plan.placement = describe_placement(setup, draft.result);
    if (setup.cold_caches) plan.evict_bytes = eviction_bytes(setup.device);
    plan.timeout_seconds = setup.timeout_seconds;
    draft.launch = merge(merge(workload.launch, setup.kernel.launch), setup.flags);
    draft.result.entry = draft.launch.entry;
    const std::string& meant_for = setup.kernel.workload;
    if (!meant_for.empty() && meant_for != workload.name &&
        !contains(workload.kernel_paths, setup.kernel.path)) {
      draft.notices.push_back(fmt::format("{} was written for the workload {}, not {}",
                                          setup.kernel.path, meant_for, workload.name));
    }
    define_parameters(setup, draft);
    resolve_problem(workload, setup, draft);
    plan_saves(setup, plan);
    check_requirements(setup.kernel, draft);
    resolve_parameters(setup, draft);
    check_placement(setup.device, plan.placement);
    if (setup.kernel.is_opencl()) resolve_geometry(setup, draft);
  });
}

void resolve_launch(const Workload& workload, const Setup& setup, const std::vector<Entry>& entries,
                    Draft& draft) {
  identified(draft.result, [&] {
    const Entry& entry = choose_entry(setup.kernel, entries, draft.launch.entry);
    draft.result.entry = draft.plan.launch.entry = entry.name;
    bind_arguments(setup, entry, draft);
    if (setup.device.is_opencl()) fit_entry(setup.device, entry, draft);
    if (draft.plan.placement.round_trip) plan_chunks(workload, setup, entry, draft);
    plan_verification(workload, setup, draft);
    check_memory(setup.device, draft.plan);
    check_rules(workload, draft);
  });
}

}  // namespace cldyno
