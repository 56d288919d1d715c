#include "study/tuned_store.hpp"

#include "base/files.hpp"
#include "base/folders.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "spec/document.hpp"
#include "spec/includes.hpp"
#include "spec/launch_spec.hpp"
#include "spec/problem_size.hpp"

namespace cldyno {
namespace {

constexpr std::int64_t tuned_format = 1;

std::string kernel_hash(const Workload& workload, const Setup& setup) {
  const Kernel& kernel = setup.kernel;
  const LaunchSpec launch = merge(merge(workload.launch, kernel.launch), setup.flags);
  if (!kernel.is_opencl()) return kernel.function;
  return hash_text(
      source_with_includes(kernel.source, kernel.path, launch.include_folders, launch.build_options)
          .text);
}

}  // namespace

// Stored files are found by this key, so it never changes.
TunedStore::TunedStore(const Workload& workload, const Setup& setup)
    : identity_{{"kernel", kernel_hash(workload, setup)},
                {"device", setup.device.name},
                {"platform", setup.device.platform},
                {"threads",
                 std::to_string(setup.threads != 0 ? setup.threads : setup.device.compute_units)},
                {"size", problem_size(workload, setup)}},
      path_(state_folder() / "tuned" / (hash_text(join(assignments(identity_), "\n")) + ".toml")) {}

Bindings TunedStore::find(std::vector<std::string>& notices) const {
  std::error_code missing;
  if (state_folder().empty() || !std::filesystem::exists(path_, missing)) return {};
  try {
    const Node root = parse_document(read_text(path_), path_);
    if (root.required("format").count() != tuned_format)
      fail_at(path_, "it is from a newer cldyno");
    return root.required("params").bindings();
  } catch (const Error& error) {
    notices.push_back(fmt::format("stored tuned values are not used ({}); run `cldyno tune` again",
                                  error.what()));
    return {};
  }
}

void TunedStore::store(const Result& winner) const {
  if (state_folder().empty())
    fail(Exit::environment, "there is no home folder; set XDG_STATE_HOME");
  TomlWriter toml;
  toml.count("format", tuned_format);
  toml.put("name", winner.workload + " " + winner.kernel);
  toml.put("status", name_of(winner.status));
  toml.put("for", identity_);
  toml.put("params", winner.params);
  std::error_code ignored;  // writing then fails, with the cause
  std::filesystem::create_directories(path_.parent_path(), ignored);
  write_file(path_, toml.text());
}

}  // namespace cldyno
