#include "workload/launch_spec.hpp"

#include "support/error.hpp"
#include "support/overwrite.hpp"
#include "support/text.hpp"
#include "workload/file_names.hpp"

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

constexpr std::size_t max_launches = 256;

std::vector<std::string> one_or_several(const Node& node) {
  return node.kind == Node::Kind::string ? std::vector{node.text} : node.strings();
}

std::vector<Value> read_candidates(const Node& node) {
  std::vector<Value> values;
  for (const Value& value :
       node.kind == Node::Kind::string ? std::vector{node.value()} : node.values())
    append(values, value.range());
  return values;
}

LaunchStep read_step(const Node& table, const std::filesystem::path& folder) {
  table.allow_only({"entry", "file", "global", "local", "offset", "once", "arguments", "unless"});
  if (table["unless"] && !table["file"])
    fail_at(table["unless"].where,
            "the kernel under test is always launched; remove 'unless', or name a 'file'");
  return {table["entry"].string(),
          table["file"] ? (folder / table["file"].string()).string() : "",
          table["global"].values(),
          table["local"].values(),
          table["once"].flag(),
          table["arguments"].bindings(),
          {},
          table["offset"].values(),
          table["unless"].string()};
}

std::vector<LaunchStep> read_sequence(const Node& table, const std::filesystem::path& folder) {
  const Node& entry = table["entry"];
  const Node& launches = table["launch"];
  if (entry && launches)
    fail_at(entry.where, "'entry' cannot stand beside [[launch]]; move it into one");
  std::vector<LaunchStep> sequence;
  for (const std::string& name : one_or_several(entry)) sequence.push_back({name});
  for (const Node& step : launches.items()) sequence.push_back(read_step(step, folder));
  if (sequence.size() > max_launches)
    fail_at((entry ? entry : launches).where, "a step may have at most {} launches; use more steps",
            max_launches);
  return sequence;
}

}  // namespace

LaunchSpec read_launch(const Node& table, std::vector<std::string> other_keys,
                       const std::filesystem::path& folder) {
  append(other_keys,
         {"entry", "launch", "global", "local", "offset", "piece", "fold", "require", "define",
          "tune", "build_options", "include", "prelude", "denormals", "override_defines"});
  table.allow_only(other_keys);
  LaunchSpec launch;
  launch.sequence = read_sequence(table, folder);
  launch.global = table["global"].values();
  launch.local = table["local"].values();
  launch.offset = table["offset"].values();
  launch.piece = table["piece"].values();
  launch.fold = table["fold"].values();
  if (launch.fold.size() > 3)
    fail_at(table["fold"].where, "'fold' has {} values; give at most three, as in fold = [1, 4, 4]",
            launch.fold.size());
  launch.require = table["require"].values();
  launch.defines = table["define"].bindings();
  launch.override_defines = table["override_defines"].flag();
  launch.build_options = table["build_options"].string();
  for (const std::string& name : table["include"].strings())
    launch.include_folders.push_back(std::filesystem::absolute(folder / name));
  for (const std::string& name : one_or_several(table["prelude"]))
    launch.preludes.push_back(folder / name);
  if (const Node& denormals = table["denormals"]) {
    if (!contains(all_names<Denormals>(), denormals.string()))
      fail_at(denormals.where, R"('denormals' must be "flush" or "keep")");
    launch.denormals = parse_enum<Denormals>(denormals.text, "mode");
  }
  for (const Node& tunable : table["tune"].members()) {
    tunable.allow_only({"default", "values"});
    launch.tunables.push_back(
        {tunable.name, tunable.required("default").value(), read_candidates(tunable["values"])});
  }
  return launch;
}

void write_launch(const LaunchSpec& launch, const std::string& name,
                  const std::filesystem::path& folder, TomlWriter& toml) {
  const auto is_bare = [](const LaunchStep& step) {
    return !step.entry.empty() && step.file.empty() && step.global.empty() && step.local.empty() &&
           step.offset.empty() && !step.once && step.arguments.empty();
  };
  const bool has_one_entry = launch.sequence.size() == 1 && is_bare(launch.sequence.front());
  if (has_one_entry) toml.put("entry", launch.sequence.front().entry);
  toml.put("global", launch.global);
  toml.put("local", launch.local);
  toml.put("offset", launch.offset);
  toml.put("piece", launch.piece);
  toml.put("fold", launch.fold);
  toml.put("require", launch.require);
  toml.put("define", launch.defines);
  toml.flag("override_defines", launch.override_defines);
  toml.put("build_options", launch.build_options);
  for (auto [key, paths] :
       {std::pair("include", launch.include_folders), {"prelude", launch.preludes}}) {
    for (std::string& each : paths) each = path_from(folder, each);
    toml.put(key, paths);
  }
  if (launch.denormals) toml.put("denormals", name_of(*launch.denormals));
  for (const Tunable& tunable : launch.tunables) {
    toml.put("tune." + tunable.name + ".default", tunable.initial);
    toml.put("tune." + tunable.name + ".values", tunable.values);
  }
  if (has_one_entry) return;
  for (const LaunchStep& step : launch.sequence) {
    toml.table(fmt::format("[[{}launch]]", name.empty() ? "" : name + "."));
    if (!step.file.empty()) toml.put("file", path_from(folder, step.file));
    toml.put("entry", step.entry);
    toml.put("global", step.global);
    toml.put("local", step.local);
    toml.put("offset", step.offset);
    toml.flag("once", step.once);
    toml.put("unless", step.unless);
    toml.put("arguments", step.arguments);
  }
}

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
  if (!over.fold.empty()) under.fold = over.fold;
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
  for (const auto* values : {&launch.global, &launch.local, &launch.offset, &launch.piece,
                             &launch.fold, &launch.require})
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
