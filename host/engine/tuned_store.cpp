#include "engine/tuned_store.hpp"

#include "planner/parameters.hpp"
#include "planner/problem_size.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "workload/document.hpp"
#include "workload/includes.hpp"
#include "workload/toml_writer.hpp"

namespace cldyno {
namespace {

constexpr std::int64_t tuned_format = 1;

std::string kernel_hash(const Kernel& kernel, const LaunchSpec& launch) {
  if (!kernel.is_opencl()) return kernel.function;
  return source_with_includes(kernel.source, kernel.path, launch).hash;
}

std::string name_for(const std::map<std::string, std::string>& values) {
  return hash_text(join(assignments(values), "\n"));
}

}  // namespace

TunedStore::TunedStore(const Configuration& configuration) {
  const LaunchSpec launch = launch_spec_of(configuration);
  // Stored files are found by this, so it never changes.
  identity_ = {{"kernel", kernel_hash(configuration.kernel, launch)},
               {"device", configuration.device.name},
               {"platform", configuration.device.platform},
               {"threads", std::to_string(configuration.device.units_for(configuration.threads))},
               {"size", problem_size(configuration)}};
  if (!state_folder().empty()) folder_ = state_folder() / "tuned" / name_for(identity_);
  for (const auto& [name, value] : configuration.flags.defines) {
    if (find_named(launch.tunables, name) == nullptr && !any_mentions(launch.local, name))
      conditions_[name] = value.spelling();
  }
}

std::map<std::string, std::string> TunedStore::conditions_beside(const Winner& winner) const {
  auto conditions = conditions_;
  std::erase_if(conditions,
                [&](const auto& define) { return winner.params.contains(define.first); });
  return conditions;
}

TunedStore::Winner TunedStore::find(std::vector<std::string>& notices) const {
  std::map<std::filesystem::file_time_type, Winner> by_age;
  std::error_code missing;
  for (const auto& file : std::filesystem::directory_iterator(folder_, missing)) {
    if (file.path().extension() != ".toml") continue;
    try {
      const Node root = parse_document(read_text(file.path()), file.path());
      if (root.required("format").count() != tuned_format)
        fail_at(file.path(), "it is from a newer cldyno");
      const Winner winner{root.required("params").texts(), root["verified"].flag()};
      if (root["given"].texts() == conditions_beside(winner))
        by_age[file.last_write_time(missing)] = winner;
    } catch (const Error& error) {
      notices.push_back(fmt::format(
          "stored tuned values are not used ({}); run `cldyno tune` again", error.what()));
    }
  }
  return by_age.empty() ? Winner() : by_age.rbegin()->second;
}

TunedStore::Winner TunedStore::winner_of(const Result& result,
                                         const std::vector<std::string>& searched) const {
  Winner winner{result.params, result.status == Status::ok};
  std::erase_if(winner.params, [&](const auto& param) {
    return conditions_.contains(param.first) && !contains(searched, param.first);
  });
  return winner;
}

void TunedStore::store(const Winner& winner, const std::string& name) const {
  if (folder_.empty()) fail(Exit::environment, "there is no home folder; set XDG_STATE_HOME");
  TomlWriter toml;
  toml.count("format", tuned_format);
  toml.put("name", name);
  toml.flag("verified", winner.verified);
  toml.put("for", identity_);
  toml.put("given", conditions_beside(winner));
  toml.put("params", winner.params);
  store_file(folder_ / (name_for(conditions_beside(winner)) + ".toml"), toml.text());
}

}  // namespace cldyno
