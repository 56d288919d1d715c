#include "features/record/capture_sources.hpp"

#include "model/build_options.hpp"
#include "source/includes.hpp"
#include "source/program_code.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

struct ProgramPart {
  std::string source;
  BuildOptions options;
};

// The parts of a linked program are compiled as one text, which all of cldyno's tools can read. So
// each but the kernel's own keeps its macros and its static names to itself.
std::string as_prelude(const ProgramPart& part, const ProgramPart& main, std::size_t number) {
  const ProgramCode code(part.source);
  std::map<std::string, std::string> macros;  // each one's definition, or an empty string for none
  const auto definition = [](const BuildOptions::Macro& macro) {
    return macro.name + " " + macro.value;
  };
  for (const auto& macro : main.options.macros) macros[macro_name(macro.name)];
  for (const auto& macro : part.options.macros) {
    const auto* same = find_named(main.options.macros, macro.name);
    macros[macro_name(macro.name)] = definition(macro);
    if (same != nullptr && same->value == macro.value) macros.erase(macro_name(macro.name));
  }
  for (const std::string& name : code.static_names())
    macros[name] = fmt::format("{0} {0}_linked{1}", name, number);
  std::set<std::string> saved = code.defined_macros();
  std::string before = "// The application compiled this part on its own, and linked it.\n";
  std::string after;
  for (const auto& [name, text] : macros) saved.insert(name);
  for (const std::string& name : saved) {
    before += fmt::format("#pragma push_macro(\"{}\")\n", name);
    if (macros.contains(name)) before += fmt::format("#undef {}\n", name);
    if (!macros[name].empty()) before += fmt::format("#define {}\n", macros[name]);
    after += fmt::format("#undef {0}\n#pragma pop_macro(\"{0}\")\n", name);
  }
  return before + part.source + after;
}

}  // namespace

CapturedSources write_sources(const recorder::Entries& launch,
                              const std::filesystem::path& folder) {
  IncludeCollector collector;
  std::vector<ProgramPart> parts;
  for (const recorder::Entries& unit : launch.all("unit")) {
    // The dot tells a path that starts from there from an absolute one that happens to lead there.
    const std::string home = launch.text("folder") + "/.";
    IncludeSearch search{split_build_options(unit.text("options"), home), home, {}};
    for (const recorder::Entries& header : unit.all("header"))
      search.embedded.emplace(header.text("name"), header.text("source"));
    parts.push_back({collector.add_part(unit.text("source"), search), search.options});
  }
  auto main = std::ranges::find_if(parts, [&](const ProgramPart& part) {
    return ProgramCode(part.source).defines_function(launch.text("kernel"));
  });
  if (main == parts.end()) --main;

  CapturedSources sources;
  write_file(folder / "kernel.cl", main->source);
  sources.launch.build_options = join(main->options.without_folders, " ");
  for (const ProgramPart& part : parts) {
    if (&part == &*main) continue;
    const std::size_t number = sources.launch.preludes.size() + 1;
    write_file(sources.launch.preludes.emplace_back(folder / fmt::format("linked_{}.cl", number)),
               as_prelude(part, *main, number));
  }
  for (const auto& [path, file] : collector.files) {
    store_file(folder / "include" / file.name,
               (file.parts.size() > 1 ? "#pragma once\n" : "") + file.text);
    if (!file.origin.empty())
      sources.origins[file.origin] = std::to_string(hash(map_file(path).bytes));
  }
  if (!collector.files.empty()) sources.launch.include_folders = {folder / "include"};
  return sources;
}

}  // namespace cldyno
