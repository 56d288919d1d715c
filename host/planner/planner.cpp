#include "planner/planner.hpp"

#include "data/array_file.hpp"
#include "model/identity.hpp"
#include "planner/arguments.hpp"
#include "planner/checks.hpp"
#include "planner/chunks.hpp"
#include "planner/fixed_values.hpp"
#include "planner/footprint.hpp"
#include "planner/geometry.hpp"
#include "planner/parameters.hpp"
#include "planner/placement.hpp"
#include "planner/problem.hpp"
#include "planner/reference_kernel.hpp"
#include "planner/sequence.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

std::string texts_of(const std::vector<Formula>& formulas) {
  std::vector<std::string> texts(formulas.size());
  std::ranges::transform(formulas, texts.begin(), &Formula::text);
  return join(texts, ",");
}

void describe(const Workload& workload, const Configuration& setup, Result& result) {
  result.workload = workload.name;
  result.unit = workload.unit;
  result.headline = workload.positional;
  result.kernel = setup.kernel.name;
  result.source_path = setup.kernel.path;
  result.device = setup.device;
  result.cold_caches = setup.cold_caches;
  if (setup.cold_caches) result.flags["caches"] = "cold";
  result.preset = setup.preset;
  result.tuned = setup.tuned;
  result.build_options = setup.flags.build_options;
  if (setup.kernel.precompiled) {
    result.route = setup.kernel.precompiled->route;
  } else if (!setup.route.empty()) {
    result.route = parse_route(setup.route);
  }
  if (!workload.swap.empty()) result.flags["swap"] = join(workload.swap);
  for (const LaunchStep& step : setup.flags.sequence) {
    if (!step.global.empty())
      result.flags["launches"] += texts_of(step.global) + "/" + texts_of(step.local) + " ";
  }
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

void plan_saves(const Configuration& setup, Plan& plan) {
  plan.saves = setup.saves;
  for (Save& save : plan.saves) {
    located("--save", [&] {
      const Buffer& buffer = buffer_named(plan.buffers, save.buffer);
      if (is_picture(save.path) && buffer.layout.shape.size() == 1)
        save.picture_shape = picture_shape(plan, buffer);
      check_save(save, buffer);
    });
  }
}

void describe_launches(Draft& draft) {
  Result& result = draft.result;
  result.entries.clear();
  result.launches = draft.plan.launches;
  for (Launch& launch : result.launches) {
    launch.arguments.clear();
    if (!launch.entry.empty()) result.entries.push_back(launch.entry);
  }
  const auto main = std::ranges::find_if(result.launches, [](const Launch& launch) {
    return launch.program == 0 && launch.when == When::each_step;
  });
  if (main == result.launches.end()) return;
  result.global = main->global;
  result.local = main->local;
}

// A header that names a workload's file is that of a copy, which suits its original too.
bool is_foreign(const Kernel& kernel, const Workload& workload) {
  return !kernel.workload.empty() && kernel.workload != workload.name &&
         !kernel.workload.ends_with(".toml") && !contains(workload.kernel_paths, kernel.path);
}

// The id must be right also for a row that fails half way.
template <class Work>
void identified(Draft& draft, const Work& work) {
  const auto finish = [&] {
    describe_launches(draft);
    draft.result.id = identify(draft.result);
  };
  try {
    work();
  } catch (const Error&) {
    finish();
    throw;
  }
  finish();
}

}  // namespace

void resolve_program(const Workload& workload, const Configuration& setup, Draft& draft) {
  describe(workload, setup, draft.result);
  identified(draft, [&] {
    Plan& plan = draft.plan;
    plan.placement = describe_placement(setup, draft.result);
    if (setup.cold_caches) plan.evict_bytes = eviction_bytes(setup.device);
    plan.timeout_seconds = setup.timeout_seconds;
    plan.draws = setup.draws;
    plan.each_command = setup.each_command;
    draft.launch = merge(merge(workload.launch, setup.kernel.launch), setup.flags);
    if (is_foreign(setup.kernel, workload)) {
      draft.notices.push_back(fmt::format("{} was written for the workload {}, not {}",
                                          setup.kernel.path, setup.kernel.workload, workload.name));
    }
    define_parameters(setup, draft);
    resolve_problem(workload, setup, draft);
    check_requirements(setup.kernel, draft);
    resolve_parameters(setup, draft);
    if (!setup.only_compiles) check_route(setup, draft.result.route);
    if (setup.kernel.precompiled) adopt_precompiled(setup, draft);
    check_placement(setup.device, plan.placement);
    plan_sequence(workload, setup, draft);
    if (!workload.open) plan_saves(setup, plan);
    draft_reference(workload, setup, draft);
  });
}

void resolve_launch(const Workload& workload, const Configuration& setup,
                    const std::vector<Signature>& signatures, Draft& draft) {
  identified(draft, [&] {
    const std::vector<Entry> entries = choose_entries(setup, signatures, draft);
    bind_launches(setup, entries, draft);
    check_variants(setup, draft);
    if (draft.plan.placement.end_to_end) plan_chunks(workload, setup, entries, draft);
    bind_reference(signatures, draft);
    plan_verification(workload, setup, draft);
    check_memory(setup.device, draft.plan);
    check_rules(workload, draft);
  });
}

}  // namespace cldyno
