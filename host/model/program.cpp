#include "model/program.hpp"

#include <filesystem>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

std::vector<std::string> route_names() { return {"source", "binary", "spirv", "spir"}; }

std::string name_of(Route route) { return route_names().at(static_cast<std::size_t>(route)); }

Route parse_route(const std::string& name) {
  const auto names = route_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    fail(Exit::usage, "there is no route '{}'{}", name, suggestion(name, names));
  return static_cast<Route>(found - names.begin());
}

std::string translation_unit(const Program& program) {
  // A driver's cache may look at the source but not at its includes; the hash covers them.
  std::string text = fmt::format("#define CLDYNO_SOURCE_HASH 0x0{}\n", program.source_hash);
  for (const auto& [name, value] : program.defines)
    text += fmt::format("#define {} {}\n", name, value);
  text += program.prelude + "#line 1 \"";
  for (const char c : program.path) {
    if (c == '"' || c == '\\') text += '\\';
    text += c == '\n' || c == '\r' ? fmt::format("\\{:03o}", int{c}) : std::string{c};
  }
  return text + "\"\n" + program.source.str() + "\n";
}

std::string take_include_folders(const std::string& options, std::vector<std::string>& folders) {
  // Only the driver knows how it reads quotes.
  if (options.find_first_of("\"'") != std::string::npos) return options;
  const auto words = words_of(options);
  std::vector<std::string> others;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with("-I")) {
      others.push_back(words[i]);
      continue;
    }
    const std::string folder =
        words[i] == "-I" && i + 1 < words.size() ? words[++i] : words[i].substr(2);
    folders.push_back(std::filesystem::current_path() / folder);
  }
  return join(others, " ");
}

Program precompiled(Program program, Route route, const SharedText& payload, Signature signature) {
  program.source = {};
  program.route = route;
  program.payload = payload;
  program.signature = std::move(signature);
  return program;
}

}  // namespace cldyno
