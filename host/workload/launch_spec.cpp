#include "workload/launch_spec.hpp"

#include "support/error.hpp"
#include "support/overwrite.hpp"
#include "support/text.hpp"
#include "workload/file_names.hpp"

namespace cldyno {
namespace {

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
         {"entry", "launch", "global", "local", "offset", "piece", "require", "define", "tune",
          "build_options", "include", "prelude", "denormals", "override_defines"});
  table.allow_only(other_keys);
  LaunchSpec launch;
  launch.sequence = read_sequence(table, folder);
  launch.global = table["global"].values();
  launch.local = table["local"].values();
  launch.offset = table["offset"].values();
  launch.piece = table["piece"].values();
  launch.require = table["require"].values();
  launch.defines = table["define"].bindings();
  launch.override_defines = table["override_defines"].flag();
  launch.build_options = table["build_options"].string();
  for (const std::string& name : table["include"].strings())
    launch.include_folders.push_back(std::filesystem::absolute(folder / name));
  for (const std::string& name : one_or_several(table["prelude"]))
    launch.preludes.push_back(folder / name);
  if (const Node& denormals = table["denormals"]) {
    if (denormals.string() != "flush" && denormals.string() != "keep")
      fail_at(denormals.where, R"('denormals' must be "flush" or "keep")");
    launch.denormals = denormals.text == "keep" ? Denormals::keep : Denormals::flush;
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
  toml.put("require", launch.require);
  toml.put("define", launch.defines);
  toml.flag("override_defines", launch.override_defines);
  toml.put("build_options", launch.build_options);
  for (auto [key, paths] :
       {std::pair("include", launch.include_folders), {"prelude", launch.preludes}}) {
    for (std::string& each : paths) each = path_from(folder, each);
    toml.put(key, paths);
  }
  if (launch.denormals)
    toml.put("denormals", launch.denormals == Denormals::keep ? "keep" : "flush");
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

}  // namespace cldyno
