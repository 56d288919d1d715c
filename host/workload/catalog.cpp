#include "workload/catalog.hpp"

#include <cstdlib>
#include <filesystem>
#include <map>

#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "workload/file_names.hpp"
#include "workload/kernel_file.hpp"
#include "workload/workload_file.hpp"

namespace cldyno {
namespace {

namespace fs = std::filesystem;

// Returns the contents by file name. Kernels that it borrows from another workload come along.
std::map<std::string, std::string> contents_of(const Workload& workload) {
  const fs::path home = fs::path(workload.path).parent_path();
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::directory_iterator(home)) {
    if (entry.is_regular_file()) files[entry.path().filename()] = map_file(entry.path()).bytes;
  }
  std::string& description = files.at("workload.toml");
  for (const std::string& path : workload.kernel_paths) {
    const std::string name = fs::path(path).filename();
    const std::string written = path_from(home, path);
    if (const auto at = description.find(written); written != name && at != std::string::npos)
      description.replace(at, written.size(), name);
    // Run on its own, the kernel must find the copy and not the original.
    std::string& source = files[name] = read_source(path);
    if (const auto key = source.find("\nworkload "); key != std::string::npos) {
      const auto value = source.find('"', key);
      source.replace(value, source.find('\n', value) - value, R"("workload.toml")");
    }
  }
  return files;
}

// Beside the program in a build folder, and under share/ when installed.
fs::path builtin_folder() {
  const fs::path home = executable_path().parent_path();
  std::vector<fs::path> places{home / "kernels", home / "../share/cldyno/kernels"};
  if (const char* chosen = std::getenv("CLDYNO_KERNELS")) places = {chosen};
  for (const fs::path& place : places) {
    if (fs::is_directory(place)) return fs::canonical(place);
  }
  fail(Exit::environment,
       "the built-in workloads are not in {}; set CLDYNO_KERNELS to the project's kernels folder",
       places.front().string());
}

std::string stem_of(const std::string& path) { return fs::path(path).stem().string(); }

}  // namespace

std::vector<std::string> builtin_workloads() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(builtin_folder())) {
    if (fs::exists(entry.path() / "workload.toml")) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string shipped_file(const std::string& name) { return builtin_folder() / name; }

bool is_shipped(const std::string& path) {
  std::error_code missing;
  return fs::equivalent(fs::path(path).parent_path() / "..", builtin_folder(), missing);
}

bool is_kernel_file(const std::string& target) {
  std::error_code ignored;
  return is_path(target) && !lowercase(target).ends_with(".toml") &&
         !fs::is_directory(target, ignored);
}

Workload workload_for(const Kernel& kernel) {
  if (!kernel.workload.empty()) {
    const fs::path folder = fs::path(kernel.path).parent_path();
    for (const std::string& name :
         {kernel.workload, kernel.workload + ".toml", std::string("workload.toml")}) {
      if (!name.ends_with(".toml") || !fs::exists(folder / name)) continue;
      Workload beside = load_workload(folder / name);
      if (name == kernel.workload || name != "workload.toml" || beside.name == kernel.workload)
        return beside;
    }
    if (contains(builtin_workloads(), kernel.workload)) return find_workload(kernel.workload);
    fail(Exit::usage,
         "{0} was written for the workload '{1}', which is neither built in nor beside it; name "
         "its file, as in {1}.toml --kernel {0}",
         kernel.path, kernel.workload);
  }
  Workload workload;
  workload.name = kernel.name;
  workload.path = kernel.path;
  workload.open = true;
  return workload;
}

Workload find_workload(const std::string& target) {
  if (is_kernel_file(target))
    fail(Exit::usage, "{} is no workload; name a built-in one, or a .toml file", target);
  const auto known = is_path(target) ? std::vector<std::string>() : builtin_workloads();
  std::error_code missing;
  if (is_path(target) ||
      (!contains(known, target) && fs::exists(fs::path(target) / "workload.toml", missing))) {
    return load_workload(fs::is_directory(target) ? (fs::path(target) / "workload.toml").string()
                                                  : target);
  }
  check_known(target, known, "workload");
  return load_workload(builtin_folder() / target / "workload.toml");
}

std::vector<std::string> kernel_names(const Workload& workload) {
  auto names = transformed(workload.kernel_paths, stem_of);
  for (const Kernel& kernel : workload.openmp_kernels) {
    if (!contains(names, kernel.name)) names.push_back(kernel.name);
  }
  return names;
}

std::vector<Kernel> find_kernels(const Workload& workload, const std::string& name) {
  std::vector<Kernel> kernels;
  for (const std::string& path : workload.kernel_paths) {
    if (stem_of(path) == name) kernels.push_back(load_kernel(path));
  }
  if (const Kernel* kernel = find_named(workload.openmp_kernels, name)) kernels.push_back(*kernel);
  if (!kernels.empty()) return kernels;
  if (is_path(name)) return {load_kernel(name)};
  fail(Exit::usage, "{} has no kernel '{}'{}", workload.name, name,
       suggestion(name, std::filesystem::exists(name + ".cl") ? std::vector{name + ".cl"}
                                                              : kernel_names(workload)));
}

std::string fastest_kernel(const Workload& workload, DeviceType type) {
  const auto named = workload.fastest.find(name_of(type));
  if (named != workload.fastest.end()) return named->second;
  if (type == DeviceType::openmp) {
    return workload.openmp_kernels.empty() ? "" : workload.openmp_kernels.back().name;
  }
  if (type == DeviceType::accelerator) return fastest_kernel(workload, DeviceType::gpu);
  return workload.kernel_paths.empty() ? "" : stem_of(workload.kernel_paths.back());
}

std::vector<std::string> copy_workload(const std::string& name, const std::string& folder) {
  check_known(name, builtin_workloads(), "built-in workload");
  const auto files = contents_of(find_workload(name));
  std::error_code error;
  if (fs::exists(folder, error) &&
      !(fs::is_directory(folder, error) && fs::is_empty(folder, error)))
    fail(Exit::usage, "{} exists already; name a new folder, as in `cldyno copy {} FOLDER`", folder,
         name);
  const bool is_new = fs::create_directories(folder, error);
  if (error)
    fail(Exit::environment, "cannot make {}: {}; choose a writable place that has room", folder,
         error.message());
  try {
    for (const auto& [file, text] : files) write_file(fs::path(folder) / file, text);
  } catch (const Error&) {
    for (const auto& [file, text] : files) fs::remove(fs::path(folder) / file, error);
    if (is_new) fs::remove(folder, error);
    throw;
  }
  return keys_of(files);
}

}  // namespace cldyno
