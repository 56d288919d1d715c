#include "spec/kernel_file.hpp"

#include <set>
#include <sstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace cldyno {
namespace {

// The TOML of the comment that opens with the word cldyno alone on its line; absent if none does.
Node find_header(const std::string& source, const std::string& path) {
  for (auto open = source.find("/*"); open != std::string::npos;
       open = source.find("/*", open + 2)) {
    const auto body = std::min(source.find('\n', open), source.size());
    if (trimmed(std::string_view(source).substr(open + 2, body - open - 2)) != "cldyno") continue;
    const auto line =
        1 + static_cast<std::size_t>(std::ranges::count(source.substr(0, open), '\n'));
    const auto close = source.find("*/", body);
    if (close == std::string::npos) {
      fail_at(fmt::format("{}:{}", path, line), "the cldyno header never ends; close it with */");
    }
    return parse_document(std::string_view(source).substr(body, close - body), path, line);
  }
  return {};
}

Kernel read_kernel(const Node& table, const std::string& own_key) {
  Kernel kernel;
  kernel.launch = read_launch(table, {"description", "positional", "type", own_key});
  kernel.description = table["description"].string();
  kernel.types = table["type"].bindings();
  const auto tunables = names_of(kernel.launch.tunables);
  kernel.positional = table["positional"] ? table["positional"].strings() : tunables;
  for (const std::string& name : kernel.positional) {
    if (!contains(tunables, name)) {
      fail_at(table["positional"].where, "'{}' is not one of the kernel's tune.* parameters{}",
              name, suggestion(name, tunables));
    }
  }
  return kernel;
}

void add_includes(const std::string& source, std::vector<std::string> folders,
                  const std::filesystem::path& home, std::set<std::filesystem::path>& seen,
                  std::string& all) {
  folders.insert(folders.begin(), home.string());
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    const auto open = line.find_first_of("\"<");
    const std::string directive = trimmed(line.substr(0, open));
    if (open == std::string::npos || !directive.starts_with('#') ||
        trimmed(directive.substr(1)) != "include") {
      continue;
    }
    const std::string name = line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
    for (const std::string& folder : folders) {
      std::error_code missing;
      const auto path = std::filesystem::canonical(std::filesystem::path(folder) / name, missing);
      if (missing) continue;
      if (seen.insert(path).second) {
        const std::string text = read_text(path);
        all += "\n" + text;
        add_includes(text, folders, path.parent_path(), seen, all);
      }
      break;
    }
  }
}

}  // namespace

ElementType element_type(const Formula& name) {
  if (const auto type = parse_element_type(name.text)) return *type;
  fail_at(name.where, "unknown type '{}'; use OpenCL C's, such as float, uchar or int4", name.text);
}

LaunchSpec read_launch(const Node& table, std::vector<std::string> other_keys) {
  append(other_keys, {"entry", "global", "local", "require", "define", "tune", "build_options"});
  table.allow_only(other_keys);
  LaunchSpec launch;
  launch.entry = table["entry"].string();
  launch.global = table["global"].formulas();
  launch.local = table["local"].formulas();
  launch.require = table["require"].formulas();
  launch.defines = table["define"].bindings();
  launch.build_options = table["build_options"].string();
  for (const Node& tunable : table["tune"].members()) {
    tunable.allow_only({"default", "values"});
    launch.tunables.push_back(
        {tunable.name, tunable.required("default").formula(), tunable["values"].formulas()});
  }
  return launch;
}

LaunchSpec merge(LaunchSpec under, const LaunchSpec& over) {
  if (!over.entry.empty()) under.entry = over.entry;
  if (!over.global.empty()) under.global = over.global;
  if (!over.local.empty()) under.local = over.local;
  append(under.require, over.require);
  for (const auto& [name, value] : over.defines) under.defines[name] = value;
  for (const Tunable& tunable : over.tunables) {
    std::erase_if(under.tunables, [&](const Tunable& old) { return old.name == tunable.name; });
    under.tunables.push_back(tunable);
  }
  under.build_options = trimmed(under.build_options + " " + over.build_options);
  return under;
}

Kernel load_kernel(const std::string& path) {
  const std::string source = read_text(path);
  const Node header = find_header(source, path);
  Kernel kernel = read_kernel(header, "workload");
  kernel.workload = header["workload"].string();
  kernel.name = std::filesystem::path(path).stem().string();
  kernel.path = path;
  kernel.source = source;
  return kernel;
}

Kernel read_openmp_kernel(const Node& table) {
  Kernel kernel = read_kernel(table, "function");
  kernel.name = table.name;
  kernel.function = table.required("function").formula().text;
  return kernel;
}

std::string source_with_includes(const Kernel& kernel, const std::vector<std::string>& folders) {
  std::string all = kernel.source;
  std::set<std::filesystem::path> seen;
  add_includes(kernel.source, folders, std::filesystem::path(kernel.path).parent_path(), seen, all);
  return all;
}

}  // namespace cldyno
