#include "model/program.hpp"

#include "model/build_options.hpp"
#include "support/error.hpp"

namespace cldyno {

std::string translation_unit(const Program& program) {
  // A driver's cache may look at the source but not at its includes; the hash covers them.
  std::string text = fmt::format("#define CLDYNO_SOURCE_HASH 0x0{}\n", program.source_hash);
  // A define takes the place of a macro of the same name in the options.
  const auto macros = split_build_options(program.options).macros;
  for (const auto& [name, value] : program.defines) {
    if (find_named(macros, name) != nullptr) text += fmt::format("#undef {}\n", macro_name(name));
    text += fmt::format("#define {} {}\n", name, value);
  }
  for (const auto& macro : macros) {
    if (!macro.plain && !program.defines.contains(macro.name))
      text += fmt::format("#define {} {}\n", macro.name, macro.value);
  }
  return text + program.prelude.c_text.str() + line_directive(program.path) +
         program.source.c_text.str() + "\n";
}

std::map<std::string, std::string> given_macros(const Program& program) {
  auto macros = program.defines;
  for (const auto& macro : split_build_options(program.options).macros) {
    if (!program.defines.contains(macro.name)) macros[macro.name] = macro.value;
  }
  return macros;
}

std::string line_directive(const std::string& path) {
  std::string text = "#line 1 \"";
  for (const char c : path) {
    if (c == '"' || c == '\\') text += '\\';
    text += c == '\n' || c == '\r' ? fmt::format("\\{:03o}", int{c}) : std::string{c};
  }
  return text + "\"\n";
}

Program precompiled(Program program, Route route, const SharedText& payload, Signature signature) {
  program.source = program.prelude = program.included = {};
  program.route = route;
  program.payload = payload;
  program.signature = std::move(signature);
  return program;
}

}  // namespace cldyno
