#include "engine/stores/tuned_store.hpp"

#include <cmath>

#include "planner/launch/parameters.hpp"
#include "planner/problem/problem.hpp"
#include "source/includes.hpp"
#include "source/source_text.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "workload/document.hpp"
#include "workload/kernel_file.hpp"
#include "workload/toml_writer.hpp"

namespace cldyno {
namespace {

constexpr std::int64_t tuned_format = 1;

// The header is a comment too, but it changes the launch.
std::string code_hash(Kernel kernel, const WholeSource& whole) {
  kernel.description.clear();
  TomlWriter header;
  write_header(kernel, "header", std::filesystem::path(kernel.path).parent_path(), header);
  return hash_text(as_tokens(whole.text) + join(words_of(header.text()), ""));
}

// Sizes are compared by their ratios. Different geometries cannot be compared.
std::optional<double> distance_between(const ProblemSize& a, const ProblemSize& b) {
  if (a.geometry != b.geometry || keys_of(a.numbers) != keys_of(b.numbers)) return std::nullopt;
  const auto magnitude = [](std::int64_t size) {
    return std::log1p(std::abs(static_cast<double>(size)));
  };
  double distance = 0;
  for (const auto& [name, size] : a.numbers)
    distance += std::abs(magnitude(size) - magnitude(b.numbers.at(name)));
  return distance;
}

std::string name_for(const std::map<std::string, std::string>& values) {
  return hash_text(join(assignments(values), "\n"));
}

}  // namespace

TunedStore::Files TunedStore::read_files() {
  auto files = std::make_shared<std::vector<File>>();
  if (state_folder().empty()) return files;
  std::error_code missing;
  for (const auto& folder :
       std::filesystem::directory_iterator(state_folder() / "tuned", missing)) {
    for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
      if (entry.path().extension() != ".toml") continue;
      File& file = files->emplace_back(File{entry.path(), entry.last_write_time(missing)});
      try {
        const Node root = parse_document(read_text(file.path), file.path);
        if (root.required("format").count() != tuned_format)
          fail_at(file.path, "it is from a newer cldyno");
        file = {file.path,
                file.written,
                {},
                {root.required("params").texts(), root["verified"].flag()},
                root["for"].texts(),
                root["given"].texts(),
                root["name"].string(),
                root["code"].string(),
                root["source"].string()};
      } catch (const Error& error) {
        file.error = error.what();
      }
    }
  }
  std::ranges::sort(*files, std::greater(), &File::written);
  return files;
}

TunedStore::TunedStore(const Configuration& configuration, Files files)
    : files_(std::move(files)),
      name_(configuration.workload->name + " " + configuration.kernel.name) {
  const Kernel& kernel = configuration.kernel;
  const LaunchSpec launch = launch_spec_of(configuration);
  // Values that suit a function on rows say little about it on bricks.
  std::string source_hash = code_ = kernel.function + join(spellings_of(launch.fold), " ");
  if (kernel.is_opencl()) {
    const WholeSource whole = whole_source(kernel, launch);
    source_hash = whole.program.source_hash;
    code_ = code_hash(kernel, whole);
    path_ = as_utf8(std::filesystem::absolute(kernel.path).lexically_normal().string());
  }
  // The files of version 0.1 are found by this, so it never changes.
  identity_ = {{"kernel", source_hash},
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

bool TunedStore::suits(const File& file) const {
  const auto same = [&](const char* key) { return file.key(key) == identity_.at(key); };
  const bool same_device =
      file.path.parent_path() == folder_ || (same("device") && same("platform") && same("threads"));
  return file.error.empty() && same_device && file.given == conditions_beside(file.winner);
}

bool TunedStore::has_same_code(const File& file) const {
  return file.code == code_ || file.key("kernel") == identity_.at("kernel");
}

// Kernels of one name in two folders are not the same, unless one has only been moved.
bool TunedStore::has_same_name(const File& file) const {
  std::error_code missing;
  return file.name == name_ &&
         (same_file(file.source, path_) || !std::filesystem::exists(file.source, missing));
}

TunedStore::Winner TunedStore::find(std::vector<std::string>& notices) const {
  for (const File& file : *files_) {
    const bool is_own = file.path.parent_path() == folder_;
    if (is_own && !file.error.empty())
      notices.push_back(fmt::format(
          "stored tuned values are not used ({}); run `cldyno tune` again", file.error));
    if (suits(file) &&
        (is_own || (has_same_code(file) && file.key("size") == identity_.at("size"))))
      return file.winner;
  }
  return {};
}

TunedStore::Winner TunedStore::find_nearest() const {
  const ProblemSize own = parse_problem_size(identity_.at("size"));
  Winner nearest;
  std::pair<bool, double> least{true, HUGE_VAL};
  for (const File& file : *files_) {
    if (!suits(file) || !(has_same_code(file) || has_same_name(file))) continue;
    const bool edited = !has_same_code(file);
    const std::string size = file.key("size");
    const ProblemSize other = parse_problem_size(size);
    const auto distance = distance_between(own, other);
    if (!distance || std::pair(edited, *distance) >= least) continue;
    least = {edited, *distance};
    nearest = file.winner;
    if (other.numbers != own.numbers)
      nearest.tuned_for =
          "at " + trimmed(size.substr(0, size.size() - other.geometry.size())) + " ";
    nearest.tuned_for = trimmed(nearest.tuned_for + (edited ? "before its source was edited" : ""));
  }
  return nearest;
}

TunedStore::Winner TunedStore::winner_of(const Result& result,
                                         const std::vector<std::string>& searched) const {
  Winner winner{result.params, result.status == Status::ok};
  std::erase_if(winner.params, [&](const auto& param) {
    return conditions_.contains(param.first) && !contains(searched, param.first);
  });
  return winner;
}

void TunedStore::store(const Winner& winner) const {
  if (folder_.empty()) fail(Exit::environment, "there is no home folder; set XDG_STATE_HOME");
  TomlWriter toml;
  toml.count("format", tuned_format);
  toml.put("name", name_);
  toml.put("source", path_);
  toml.put("code", code_);
  toml.flag("verified", winner.verified);
  toml.put("for", identity_);
  toml.put("given", conditions_beside(winner));
  toml.put("params", winner.params);
  store_file(folder_ / (name_for(conditions_beside(winner)) + ".toml"), toml.text());
}

}  // namespace cldyno
