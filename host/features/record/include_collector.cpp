#include "features/record/include_collector.hpp"

#include "model/source_text.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

std::string IncludeCollector::add_part(const std::string& source, const IncludeSearch& search) {
  search_ = &search;
  ++part_;
  macros_.clear();
  for (const auto& macro : search.options.macros) macros_[macro.name] = {macro.value};
  return rewrite(source, search.home);
}

std::string IncludeCollector::rewrite(const std::string& source,
                                      const std::filesystem::path& folder) {
  std::string text;
  for (std::string line : lines_of(source)) {
    const auto directive =
        contains(line, '#') ? directive_in(without_comments(line)) : std::nullopt;
    if (directive && directive->keyword == "define") {
      const std::string& operand = directive->operand;
      const auto end = std::min(operand.find_first_of(" \t"), operand.size());
      if (find_named(search_->options.macros, operand.substr(0, end)) == nullptr)
        macros_[operand.substr(0, end)].insert(trimmed(operand.substr(end)));
    } else if (directive && directive->keyword == "include") {
      const std::string written = name_in(directive->operand);
      const std::string name = gather(written, folder);
      const auto at = line.find(directive->operand, line.find("include") + 7);
      const bool is_spelt_out = directive->operand.size() == written.size() + 2 &&
                                directive->operand.substr(1, written.size()) == written;
      if (!name.empty() && (name != written || !is_spelt_out) && at != std::string::npos)
        line.replace(at, directive->operand.size(), '"' + name + '"');
    }
    text += line + "\n";
  }
  return text;
}

// An operand that is no file name is a macro, or a call that makes a string of its argument, as in
// QUOTED(FOLDER/common.h). A macro with several values is left alone.
std::string IncludeCollector::name_in(const std::string& operand) const {
  std::string text = operand;
  for (int depth = 0; depth < 16; ++depth) {
    if (text.starts_with('"') || text.starts_with('<'))
      return text.substr(1, text.find_first_of("\">", 1) - 1);
    const std::string before = text;
    if (const auto open = text.find('('); open != std::string::npos && text.ends_with(')'))
      text = trimmed(text.substr(open + 1, text.size() - open - 2));
    for (const auto& [name, values] : macros_) {
      if (const auto at = find_word(text, name); at != std::string::npos && values.size() == 1)
        text.replace(at, name.size(), *values.begin());
    }
    if (text == before) break;
  }
  return text;
}

std::string IncludeCollector::gather(const std::string& name, const std::filesystem::path& folder) {
  std::vector<std::string> folders{folder};
  append(folders, search_->options.include_folders);
  folders.push_back(search_->home);
  std::error_code missing;
  const auto found = std::ranges::find_if(folders, [&](const std::filesystem::path& each) {
    return std::filesystem::is_regular_file(each / name, missing);
  });
  const bool is_embedded = search_->embedded.contains(name);
  if (!is_embedded && found == folders.end()) return {};
  const auto path = std::filesystem::path(is_embedded ? "" : *found) / name;
  const auto [place, is_new] =
      files.try_emplace(is_embedded ? path : std::filesystem::canonical(path));
  File& file = place->second;
  if (is_new) file.name = free_name(path);
  if (!file.parts.insert(part_).second) return file.name;
  const std::string home = search_->home / "";
  if (!is_embedded)
    file.origin = path.string().substr(path.string().starts_with(home) ? home.size() : 0);
  file.text = is_embedded ? rewrite(search_->embedded.at(name), folder)
                          : rewrite(read_source(path), path.parent_path());
  return file.name;
}

std::string IncludeCollector::free_name(const std::filesystem::path& path) const {
  std::string name = prefix_ + path.filename().string();
  const auto is_taken = [&](const auto& file) { return file.second.name == name; };
  for (int copy = 2; name == "kernel.cl" || std::ranges::any_of(files, is_taken); ++copy)
    name = fmt::format("{}{}_{}{}", prefix_, path.stem().string(), copy, path.extension().string());
  return name;
}

}  // namespace cldyno
