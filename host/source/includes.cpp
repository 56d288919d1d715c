#include "source/includes.hpp"

#include <functional>

#include "source/lexer.hpp"
#include "source/source_text.hpp"
#include "support/caller.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

namespace fs = std::filesystem;

// Clang's own limit.
constexpr int max_include_depth = 200;

bool reads_file(std::string_view keyword) {
  return keyword.starts_with("include") || keyword == "import" || keyword == "embed";
}

// Returns nothing unless the operand is a file's name in quotes or angle brackets.
std::optional<std::string> file_name_in(std::string_view operand) {
  if (!operand.starts_with('"') && !operand.starts_with('<')) return std::nullopt;
  return std::string(operand.substr(1, operand.find_first_of("\">", 1) - 1));
}

std::vector<fs::path> files_named(const std::string& name,
                                  const std::vector<std::string>& folders) {
  std::vector<fs::path> found;
  std::error_code missing;
  for (const fs::path folder : folders) {
    if (fs::is_regular_file(folder / name, missing)) found.push_back(folder / name);
  }
  return found;
}

// An IncludeFollower walks through a source in the compiler's order, and keeps track of the macros
// that may name a file.
class IncludeFollower {
 public:
  struct Include {
    std::string_view keyword;
    std::string name;
    bool spelt_out = false;  // no macro gives the name
    bool angled = false, conditional = false;
  };
  // A visitor may call follow() for the included file. It returns what is to replace the directive.
  using Visitor = std::function<std::optional<std::string>(const Include&)>;

  explicit IncludeFollower(IncludeSearch where) : search(std::move(where)) {
    for (const auto& macro : search.options.macros) macros_[macro.name] = {macro.value};
  }

  // Returns the text with the visitor's replacements.
  std::string follow(const std::string& text, const fs::path& path, const Visitor& visit) {
    if (depth_++ > max_include_depth)
      fail_at(path.string(), "includes are nested over {} deep, which is the limit",
              max_include_depth);
    const LexedSource source(text);
    asks_for_files = asks_for_files || has_word(source.tokens, "__has_include") ||
                     has_word(source.tokens, "__has_include_next");
    Rewriter rewriter(text, source);
    for (const Directive& directive : source.directives) {
      const std::string name(directive.name());
      if (directive.keyword == "define" && !directive.takes_arguments() &&
          find_named(search.options.macros, name) == nullptr)
        macros_[name].insert(spelling_of(directive.replacement()));
      if (directive.keyword == "pragma" && name == "once") included_once.insert(path);
      if (!reads_file(directive.keyword)) continue;
      const std::string operand = spelling_of(directive.operand);
      const std::string file = expanded(operand);
      const Include include{directive.keyword, file_name_in(file).value_or(file),
                            file_name_in(operand).has_value(), file.starts_with('<'),
                            source.is_conditional(directive)};
      if (const auto replacement = visit(include)) rewriter.replace(directive.tokens, *replacement);
    }
    --depth_;
    return rewriter.finish();
  }

  // Returns the file that a compiler finds first, for an include in a file of this folder.
  [[nodiscard]] std::optional<fs::path> find(const Include& include, const fs::path& folder) const {
    std::vector<std::string> folders = search.options.include_folders;
    if (!include.angled) folders.insert(folders.begin(), folder);
    folders.push_back(search.home);
    const auto found = files_named(include.name, folders);
    return found.empty() || include.keyword != "include" ? std::nullopt : std::optional(found[0]);
  }

  const IncludeSearch search;
  bool asks_for_files = false;       // the code tests whether a file exists
  std::set<fs::path> included_once;  // the files with #pragma once

 private:
  // An operand that is no file name is a macro, or a call that makes a string of its argument, as
  // in QUOTED(FOLDER/common.h). A macro with several values is left alone.
  [[nodiscard]] std::string expanded(std::string operand) const {
    constexpr std::size_t longest_path = 4096;
    for (int depth = 0; depth < 16 && operand.size() < longest_path; ++depth) {
      if (file_name_in(operand)) break;
      if (const auto open = operand.find('('); open != std::string::npos && operand.ends_with(')'))
        operand = trimmed(operand.substr(open + 1, operand.size() - open - 2));
      const LexedSource source(operand);
      Rewriter rewriter(operand, source);
      for (const Token& token : source.tokens) {
        const auto macro = macros_.find(std::string(token.text));
        if (macro != macros_.end() && macro->second.size() == 1)
          rewriter.replace({&token, 1}, *macro->second.begin());
      }
      operand = rewriter.finish();
    }
    return operand;
  }

  std::map<std::string, std::set<std::string>> macros_;  // every value of each, so far
  int depth_ = 0;
};

// Stored winners and precompiled files hold the hash, so which files it covers, and in which order,
// never changes.
class SourceHasher {
 public:
  explicit SourceHasher(std::vector<std::string> folders) : folders_(std::move(folders)) {}

  void add(const std::string& source, const fs::path& path, bool is_included) {
    text += source + "\n";
    if (is_included) included += source + "\n";
    hashed += hashed_form(source, path) + "\n";
    // Compilers differ in whether they look beside a symbolic link, or beside its target.
    std::error_code missing;
    auto folders = folders_;
    folders.insert(folders.begin(),
                   (is_included ? fs::canonical(path, missing) : path).parent_path());
    folders.push_back(path.parent_path());
    // Lines that only look like an include come first, even those in comments.
    const std::string listed = directives_as_written(source);
    follower.follow(listed, path, [&](const IncludeFollower::Include& include) {
      add_all(include, folders);
      return std::nullopt;
    });
    // A file that is not found here may be in a folder that only the driver knows. Under an #if it
    // is more likely meant for another compiler, as <cuda.h> is.
    follower.follow(source, path, [&](const IncludeFollower::Include& include) {
      if (add_all(include, folders)) return std::nullopt;
      complete = false;
      hides_code = hides_code || !include.spelt_out || !include.conditional;
      return std::nullopt;
    });
  }

  IncludeFollower follower{{}};
  std::string text, included, hashed;
  bool complete = true, hides_code = false;

 private:
  // Returns each line that has a # and a file's name, from its first # to the end of that name.
  static std::string directives_as_written(const std::string& source) {
    std::string listed;
    for (auto hash = source.find('#'); hash != std::string::npos;) {
      const std::size_t end = source.find('\n', hash);
      const std::string line = source.substr(hash + 1, end - hash - 1);
      const std::size_t open = std::min(line.find_first_of("\"<"), line.size());
      const std::string keyword = trimmed(line.substr(0, open));
      if (const auto name = file_name_in(line.substr(open)); name && is_identifier(keyword))
        listed += fmt::format("#{} \"{}\" \n", keyword, *name);
      hash = source.find('#', end);
    }
    return listed;
  }

  // Returns whether there is such a file. Every file of the name counts, since drivers differ in
  // the order in which they search.
  bool add_all(const IncludeFollower::Include& include, const std::vector<std::string>& folders) {
    if (!include.spelt_out || include.keyword == "include_next") return false;
    const auto found = files_named(include.name, folders);
    for (const fs::path& path : found) {
      if (seen_.insert(fs::canonical(path)).second) add(read_source(path), path, true);
    }
    return !found.empty();
  }

  std::vector<std::string> folders_;
  std::set<fs::path> seen_;
};

class IncludeInliner {
 public:
  explicit IncludeInliner(const Program& program) : follower_(include_search(program)) {
    std::string defines;
    for (const auto& [name, value] : program.defines)
      defines += fmt::format("#define {} {}\n", name, value);
    inlined(defines, {});
  }

  std::string inlined(const std::string& text, const fs::path& path) {
    const fs::path folder = path.empty() ? follower_.search.home : path.parent_path();
    return follower_.follow(text, path, [&](const IncludeFollower::Include& include) {
      const auto found = follower_.find(include, folder);
      return found ? std::optional(text_of(*found)) : std::nullopt;
    });
  }

 private:
  // A file is repeated wherever it is included, since the earlier place may be under an #if.
  // Headers that all include each other would make that endless, and their guards empty the repeats
  // anyway.
  std::string text_of(const fs::path& path) {
    constexpr std::size_t most_repeated_bytes = 4 << 20;
    constexpr int most_recursions = 4;  // a template may include itself, once for each type
    const auto [number, is_new] = numbers_.emplace(fs::canonical(path), numbers_.size());
    if (!is_new && (std::ranges::count(open_, number->second) >= most_recursions ||
                    repeated_bytes_ > most_repeated_bytes))
      return {};
    const std::string own = read_source(path);
    if (!is_new) repeated_bytes_ += own.size();
    open_.push_back(number->second);
    std::string text = inlined(own, path) + "\n\n";
    open_.pop_back();
    if (!follower_.included_once.contains(path)) return text;
    return fmt::format("#ifndef CLDYNO_ONCE_{0}\n#define CLDYNO_ONCE_{0}\n{1}#endif\n",
                       number->second, text);
  }

  IncludeFollower follower_;
  std::map<fs::path, std::size_t> numbers_;
  std::vector<std::size_t> open_;
  std::size_t repeated_bytes_ = 0;
};

}  // namespace

WholeSource whole_source(const Kernel& kernel, const LaunchSpec& launch) {
  const BuildOptions options = split_build_options(launch.build_options);
  auto folders = launch.include_folders;
  append(folders, options.include_folders);
  folders.push_back(fs::path(kernel.path).parent_path());
  for (const fs::path prelude : launch.preludes) folders.push_back(prelude.parent_path());
  SourceHasher hasher(folders);
  hasher.add(kernel.source.c_text, kernel.path, false);
  Program program;
  program.include_folders = launch.include_folders;
  for (const std::string& prelude : launch.preludes) {
    const std::string text = read_kernel_source(prelude);
    hasher.add(text, prelude, false);
    program.prelude = program.prelude + line_directive(prelude) + text + "\n";
    program.include_folders.push_back(fs::absolute(prelude).parent_path());
  }
  const auto unfollowed = [](const std::string& word) {
    return word.starts_with("-i") || word.find("-include") != std::string::npos ||
           word.find_first_of("\"'") != std::string::npos;
  };
  program.path = kernel.path;
  program.source = kernel.source;
  program.options = launch.build_options;
  program.included = hasher.included;
  program.source_hash = hash_text(hasher.hashed);
  program.hides_code = hasher.hides_code || std::ranges::any_of(options.others, unfollowed);
  program.hash_complete = hasher.complete && !hasher.follower.asks_for_files && !program.hides_code;
  if (hasher.included.empty() && program.hash_complete) {
    // A driver's cache goes by the options, and would miss a file that has only been moved.
    program.include_folders.clear();
  } else if (!is_callers(kernel.path) && !kernel.path.empty()) {
    program.include_folders.insert(program.include_folders.begin(),
                                   fs::absolute(kernel.path).parent_path());
  }
  return {program, hasher.text};
}

Program with_includes_inlined(Program program) {
  IncludeInliner inliner(program);
  program.prelude = inliner.inlined(program.prelude.c_text, {});
  program.source = inliner.inlined(program.source.c_text, {});
  return program;
}

IncludeSearch include_search(const Program& program) {
  IncludeSearch search{split_build_options(program.options),
                       fs::absolute(program.path).parent_path()};
  auto& folders = search.options.include_folders;
  folders.insert(folders.begin(), program.include_folders.begin(), program.include_folders.end());
  return search;
}

std::string IncludeCollector::add_part(const std::string& source, const IncludeSearch& search) {
  ++part_;
  IncludeFollower follower(search);
  const std::string home = search.home / "";
  std::function<std::string(const std::string&, const fs::path&)> rewrite;
  const auto gather = [&](const IncludeFollower::Include& include,
                          const fs::path& folder) -> std::optional<std::string> {
    const bool is_embedded = search.embedded.contains(include.name);
    const auto path = is_embedded ? fs::path(include.name) : follower.find(include, folder);
    if (!path) return std::nullopt;
    const auto [place, is_new] = files.try_emplace(is_embedded ? *path : fs::canonical(*path));
    File& file = place->second;
    if (is_new) file.name = free_name(*path);
    if (!is_embedded && !file.parts.contains(part_))
      file.origin = path->string().substr(path->string().starts_with(home) ? home.size() : 0);
    if (file.parts.insert(part_).second)
      file.text = is_embedded ? rewrite(search.embedded.at(include.name), folder / path->filename())
                              : rewrite(read_source(*path), *path);
    if (include.spelt_out && file.name == include.name) return std::nullopt;
    return fmt::format("#include \"{}\"", file.name);
  };
  rewrite = [&](const std::string& text, const fs::path& path) {
    return follower.follow(
        text.empty() || text.ends_with('\n') ? text : text + "\n", path,
        [&](const auto& include) { return gather(include, path.parent_path()); });
  };
  return rewrite(source, search.home / "kernel.cl");
}

std::string IncludeCollector::free_name(const fs::path& path) const {
  std::string name = prefix_ + path.filename().string();
  const auto is_taken = [&](const auto& file) { return file.second.name == name; };
  for (int copy = 2; name == "kernel.cl" || std::ranges::any_of(files, is_taken); ++copy)
    name = fmt::format("{}{}_{}{}", prefix_, path.stem().string(), copy, path.extension().string());
  return name;
}

}  // namespace cldyno
