#include "workload/workload_copy.hpp"

#include <filesystem>
#include <map>

#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"
#include "workload/file_names.hpp"
#include "workload/launch_spec.hpp"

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

}  // namespace

std::vector<std::string> copy_workload(const std::string& name, const std::string& folder) {
  if (const auto known = builtin_workloads(); !contains(known, name))
    fail(Exit::usage, "there is no built-in workload '{}'{}", name, suggestion(name, known));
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
