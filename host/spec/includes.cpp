#include "spec/includes.hpp"

#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace cldyno {
namespace {

// Clang's own limit.
constexpr int max_include_depth = 200;

class IncludeReader {
 public:
  explicit IncludeReader(std::vector<std::string> folders) : folders_(std::move(folders)) {}

  void add(const std::string& source, const std::filesystem::path& path, int depth) {
    if (depth > max_include_depth)
      fail_at(path.string(), "includes are nested over {} deep, which is the limit",
              max_include_depth);
    whole.text += source + "\n";
    for (const std::string& line : lines_of(source)) {
      const auto hash = line.find('#');
      if (hash == std::string::npos) continue;
      const std::string directive = trimmed(line.substr(hash + 1));
      if (!directive.starts_with("include")) continue;
      const std::string rest = trimmed(directive.substr(7));
      if (rest.starts_with('"') || rest.starts_with('<')) {
        follow(rest.substr(1, rest.find_first_of("\">", 1) - 1), path.parent_path(), depth);
      } else if (trimmed(line.substr(0, hash)).empty()) {
        whole.complete = false;
      }
    }
  }

  WholeSource whole;

 private:
  // Every file of the name counts, since drivers differ in the order in which they search.
  void follow(const std::string& name, const std::filesystem::path& home, int depth) {
    auto folders = folders_;
    folders.insert(folders.begin(), home.string());
    for (const std::string& folder : folders) {
      std::error_code missing;
      const auto path = std::filesystem::canonical(std::filesystem::path(folder) / name, missing);
      if (!missing && std::filesystem::is_regular_file(path) && seen_.insert(path).second)
        add(read_text(path), path, depth + 1);
    }
  }

  std::vector<std::string> folders_;
  std::set<std::filesystem::path> seen_;
};

}  // namespace

WholeSource source_with_includes(const std::string& source, const std::string& path,
                                 std::vector<std::string> folders, const std::string& options) {
  const auto words = words_of(options);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i].starts_with("-I"))
      folders.push_back(words[i] == "-I" && i + 1 < words.size() ? words[i + 1]
                                                                 : words[i].substr(2));
  }
  append(folders, {std::filesystem::path(path).parent_path().string(), "."});
  IncludeReader reader(folders);
  reader.add(source, path, 0);
  const auto unfollowed = [](const std::string& word) {
    return word.starts_with("-i") || contains(word, '"');
  };
  if (std::ranges::any_of(words, unfollowed)) reader.whole.complete = false;
  return reader.whole;
}

}  // namespace cldyno
