#include "workload/launch_merge.hpp"

#include "support/overwrite.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// The steps of `over` take the place of those that `under` has for the kernel under test.
void merge_sequence(std::vector<LaunchStep>& under, std::vector<LaunchStep> over) {
  for (LaunchStep& step : over) {
    const auto old = std::ranges::find_if(under, [&](const LaunchStep& other) {
      return other.file.empty() && (other.entry.empty() || other.entry == step.entry);
    });
    if (old == under.end() || !step.file.empty()) continue;
    if (step.global.empty() && step.local.empty()) step.local = old->local;
    if (step.global.empty()) step.global = old->global;
    if (step.offset.empty()) step.offset = old->offset;
    step.once = step.once || old->once;
    step.arguments.insert(old->arguments.begin(), old->arguments.end());
  }
  const auto is_own = [](const LaunchStep& step) { return step.file.empty(); };
  const auto place = std::ranges::find_if(under, is_own) - under.begin();
  std::erase_if(under, is_own);
  under.insert(under.begin() + place, over.begin(), over.end());
}

}  // namespace

LaunchSpec merge(LaunchSpec under, const LaunchSpec& over) {
  for (LaunchStep& step : under.sequence) {
    if (!step.file.empty()) continue;
    if (!over.global.empty() && !step.global.empty()) step.global = over.global;
    if (!over.local.empty()) step.local = over.local;
    if (!over.offset.empty()) step.offset = over.offset;
  }
  if (!over.sequence.empty()) merge_sequence(under.sequence, over.sequence);
  if (!over.global.empty()) under.global = over.global;
  if (!over.local.empty()) under.local = over.local;
  if (!over.offset.empty()) under.offset = over.offset;
  if (!over.piece.empty()) under.piece = over.piece;
  append(under.require, over.require);
  for (const auto& [name, value] : over.defines) under.defines[name] = value;
  for (const Tunable& tunable : over.tunables) {
    std::erase_if(under.tunables, [&](const Tunable& old) { return old.name == tunable.name; });
    under.tunables.push_back(tunable);
  }
  under.build_options = trimmed(under.build_options + " " + over.build_options);
  under.include_folders.insert(under.include_folders.begin(), over.include_folders.begin(),
                               over.include_folders.end());
  add_preludes(over.preludes, under);
  under.override_defines = under.override_defines || over.override_defines;
  if (over.denormals) under.denormals = over.denormals;
  return under;
}

void add_preludes(const std::vector<std::string>& preludes, LaunchSpec& launch) {
  for (const std::string& prelude : preludes) {
    const auto is_same = [&](const std::string& other) { return same_file(prelude, other); };
    if (std::ranges::none_of(launch.preludes, is_same)) launch.preludes.push_back(prelude);
  }
}

bool has_geometry(const LaunchSpec& launch) {
  return !launch.global.empty() || std::ranges::any_of(launch.sequence, [](const LaunchStep& step) {
    return step.file.empty() && !step.global.empty();
  });
}

std::vector<Value> values_in(const LaunchSpec& launch) {
  std::vector<Value> all = values_of(launch.defines);
  for (const auto* values :
       {&launch.global, &launch.local, &launch.offset, &launch.piece, &launch.require})
    append(all, *values);
  for (const Tunable& tunable : launch.tunables) {
    all.push_back(tunable.initial);
    append(all, tunable.values);
  }
  for (const LaunchStep& step : launch.sequence) {
    append(all, step.global);
    append(all, step.local);
    append(all, step.offset);
    append(all, values_of(step.arguments));
  }
  return all;
}

}  // namespace cldyno
