#include "workload/includes.hpp"

#include <set>

#include "model/build_options.hpp"
#include "model/source_text.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "workload/raw_strings.hpp"

namespace cldyno {
namespace {

// Clang's own limit.
constexpr int max_include_depth = 200;

// Returns what follows the directive whose # is at `hash`, if that directive reads a file.
std::optional<std::string> include_operand(const std::string& line, std::size_t hash) {
  if (hash == std::string::npos) return std::nullopt;
  const auto start = std::min(line.find_first_not_of(" \t\f\v", hash + 1), line.size());
  for (const std::string_view name : {"include", "import", "embed"}) {
    if (line.compare(start, name.size(), name) == 0)
      return trimmed(line.substr(start + name.size()));
  }
  return std::nullopt;
}

bool is_file_name(const std::string& operand) {
  return operand.starts_with('"') || operand.starts_with('<');
}

class IncludeReader {
 public:
  explicit IncludeReader(std::vector<std::string> folders) : folders_(std::move(folders)) {}

  void add(const std::string& source, const std::filesystem::path& path, int depth) {
    std::error_code missing;
    // Compilers differ in whether they look beside a symbolic link, or beside its target.
    const std::vector<std::string> home{
        (depth == 0 ? path : std::filesystem::canonical(path, missing)).parent_path(),
        path.parent_path()};
    if (depth > max_include_depth)
      fail_at(path.string(), "includes are nested over {} deep, which is the limit",
              max_include_depth);
    whole.text += source + "\n";
    if (depth > 0) whole.included += source + "\n";
    hashed += hashed_form(source, path) + "\n";
    // The order in which files are found is part of the hash. So the lines as written come first,
    // and the preprocessor's view of them adds only what they hide.
    for (const std::string& line : lines_of(source)) {
      const auto operand = include_operand(line, line.find('#'));
      if (operand && is_file_name(*operand)) follow(*operand, home, depth);
    }
    const std::string code = without_comments(source);
    if (code.find("__has_include") != std::string::npos) whole.complete = false;
    for (std::string line : lines_of(code)) {
      line.erase(0, line.find_first_not_of(" \t\f\v"));
      if (line.starts_with("%:")) line.replace(0, 2, "#");
      const auto operand = include_operand(line, line.starts_with('#') ? 0 : std::string::npos);
      // A file that is not found here may be in a folder that only the driver knows.
      if (operand && !(is_file_name(*operand) && follow(*operand, home, depth)))
        whole.complete = false;
    }
  }

  WholeSource whole;
  std::string hashed;

 private:
  // Returns whether there is such a file. Every file of the name counts, since drivers differ in
  // the order in which they search.
  bool follow(const std::string& operand, const std::vector<std::string>& home, int depth) {
    const std::string name = operand.substr(1, operand.find_first_of("\">", 1) - 1);
    auto folders = folders_;
    folders.insert(folders.begin(), home.front());
    folders.push_back(home.back());
    bool found = false;
    for (const std::string& folder : folders) {
      const auto path = std::filesystem::path(folder) / name;
      std::error_code missing;
      if (!std::filesystem::is_regular_file(path, missing)) continue;
      found = true;
      if (seen_.insert(std::filesystem::canonical(path)).second)
        add(read_source(path), path, depth + 1);
    }
    return found;
  }

  std::vector<std::string> folders_;
  std::set<std::filesystem::path> seen_;
};

}  // namespace

WholeSource source_with_includes(const std::string& source, const std::string& path,
                                 const LaunchSpec& launch) {
  const BuildOptions options = split_build_options(launch.build_options);
  auto folders = launch.include_folders;
  append(folders, options.include_folders);
  folders.push_back(std::filesystem::path(path).parent_path());
  for (const std::filesystem::path prelude : launch.preludes)
    folders.push_back(prelude.parent_path());
  IncludeReader reader(folders);
  reader.add(source, path, 0);
  for (const std::string& prelude : launch.preludes) {
    const std::string text = read_kernel_source(prelude);
    reader.add(text, prelude, 0);
    reader.whole.preludes += line_directive(prelude) + text + "\n";
  }
  const auto unfollowed = [](const std::string& word) {
    return word.starts_with("-i") || word.find("-include") != std::string::npos ||
           word.find_first_of("\"'") != std::string::npos;
  };
  if (std::ranges::any_of(options.others, unfollowed)) reader.whole.complete = false;
  reader.whole.hash = hash_text(reader.hashed);
  return reader.whole;
}

}  // namespace cldyno
