#include "model/program.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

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
  for (const char c : program.path)
    text += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return text + "\"\n" + program.source + "\n";
}

Program precompiled(Program program, Route route, std::string payload, Signature signature) {
  program.source.clear();
  program.route = route;
  program.payload = std::move(payload);
  program.signature = std::move(signature);
  return program;
}

}  // namespace cldyno
