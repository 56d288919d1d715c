#include "planner/overridden_macros.hpp"

#include <set>

#include "model/build_options.hpp"
#include "model/source_text.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Returns the warning for one macro, or an empty string.
std::string override_of(const std::string& name, const std::string& value,
                        const std::vector<Directive>& directives) {
  std::vector<std::string> conditions;  // of the open #if groups; empty for an include guard
  for (std::size_t i = 0; i < directives.size(); ++i) {
    const auto& [keyword, operand] = directives[i];
    const bool guards = keyword == "ifndef" && operand != name && i + 1 < directives.size() &&
                        directives[i + 1].operand == operand;
    if (keyword.starts_with("if")) conditions.push_back(guards ? "" : operand);
    if (keyword == "elif" && !conditions.empty()) conditions.back() += " " + operand;
    if (keyword == "endif" && !conditions.empty()) conditions.pop_back();
    if (keyword != "define" || !operand.starts_with(name) || is_word(operand[name.size()]))
      continue;
    const std::string condition = trimmed(join(conditions, " "));
    if (mentions(condition, name) || trimmed(operand.substr(name.size())) == value) continue;
    return fmt::format(
        "-D {0}: the source's own `#define {1:.60}` overrides it{2}; put that line between #ifndef "
        "{0} and #endif",
        name, operand, condition.empty() ? "" : ", if the #if around it holds");
  }
  return {};
}

}  // namespace

std::string without_defines(const std::string& source,
                            const std::map<std::string, std::string>& defines) {
  std::set<std::string> names;
  for (const auto& [name, value] : defines) names.insert(macro_name(name));
  std::string text;
  bool continues = false;
  for (std::string line : lines_of(source)) {
    const auto directive = directive_in(line);
    const bool sets = directive && mentions("define undef", directive->keyword) &&
                      names.contains({directive->operand.begin(),
                                      std::ranges::find_if_not(directive->operand, is_word)});
    if (sets || continues) {
      continues = line.ends_with('\\');
      // A comment may go on in the next line.
      line.erase(0, continues ? line.size() : std::min(line.find("//"), line.rfind("/*")));
    }
    text += line + "\n";
  }
  return text;
}

Notices overridden_macros(const Program& program, const LaunchSpec& launch,
                          const std::string& code) {
  auto macros = program.defines;
  // Options that came with such a source were written for it.
  for (const auto& macro :
       split_build_options(launch.override_defines ? "" : program.options).macros)
    macros.emplace(macro.name, macro.value);
  if (macros.empty()) return {};
  std::vector<Directive> directives;
  for (const std::string& line : lines_of(code)) {
    if (const auto directive = directive_in(line)) directives.push_back(*directive);
  }
  Notices notices;
  for (const auto& [name, value] : macros)
    notices.push_back(override_of(macro_name(name), value, directives));
  std::erase(notices, "");
  return notices;
}

}  // namespace cldyno
