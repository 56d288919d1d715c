#include "workload/includes.hpp"

#include <set>

#include "model/program.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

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
    hashed += hashed_form(source, path) + "\n";
    if (source.find("__has_include") != std::string::npos) whole.complete = false;
    for (const std::string& line : lines_of(source)) {
      const auto hash = line.find('#');
      if (hash == std::string::npos) continue;
      const std::string directive = trimmed(line.substr(hash + 1));
      if (!directive.starts_with("include") && !directive.starts_with("import")) continue;
      const std::string rest = trimmed(directive.substr(directive.starts_with("import") ? 6 : 7));
      if (rest.starts_with('"') || rest.starts_with('<')) {
        follow(rest.substr(1, rest.find_first_of("\">", 1) - 1), path.parent_path(), depth);
      } else if (trimmed(line.substr(0, hash)).empty()) {
        whole.complete = false;
      }
    }
  }

  WholeSource whole;
  std::string hashed;

 private:
  // Every file of the name counts, since drivers differ in the order in which they search.
  void follow(const std::string& name, const std::filesystem::path& home, int depth) {
    auto folders = folders_;
    folders.insert(folders.begin(), home.string());
    for (const std::string& folder : folders) {
      std::error_code missing;
      const auto path = std::filesystem::canonical(std::filesystem::path(folder) / name, missing);
      if (!missing && std::filesystem::is_regular_file(path) && seen_.insert(path).second)
        add(read_source(path), path, depth + 1);
    }
  }

  std::vector<std::string> folders_;
  std::set<std::filesystem::path> seen_;
};

}  // namespace

std::string without_comments(std::string_view source) {
  std::string code;
  char quote = 0;
  for (std::size_t at = 0; at < source.size(); ++at) {
    const std::string_view rest = source.substr(at);
    if (quote == 0 && (rest.starts_with("//") || rest.starts_with("/*"))) {
      const std::string_view end = rest[1] == '/' ? "\n" : "*/";
      at = std::min(source.find(end, at + 2), source.size()) + end.size() - 1;
      code += '\n';
      continue;
    }
    const char c = source[at];
    code += c;
    if (quote != 0 && c == '\\') {
      ++at;
    } else if (c == quote || c == '\n') {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    }
  }
  return code;
}

WholeSource source_with_includes(const std::string& source, const std::string& path,
                                 std::vector<std::string> folders, const std::string& options) {
  const auto words = words_of(take_include_folders(options, folders));
  folders.push_back(std::filesystem::path(path).parent_path());
  IncludeReader reader(folders);
  reader.add(source, path, 0);
  const auto unfollowed = [](const std::string& word) {
    return word.starts_with("-i") || word.find_first_of("\"'") != std::string::npos;
  };
  if (std::ranges::any_of(words, unfollowed)) reader.whole.complete = false;
  reader.whole.hash = hash_text(reader.hashed);
  return reader.whole;
}

}  // namespace cldyno
