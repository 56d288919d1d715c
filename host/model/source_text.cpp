#include "model/source_text.hpp"

#include "support/text.hpp"

namespace cldyno {
namespace {

// Replaces the two trigraphs that can hide a directive, and joins lines that end in a backslash.
std::string spliced(std::string_view source) {
  std::string text;
  for (std::size_t at = 0; at < source.size(); ++at) {
    char c = source[at];
    if (const auto three = source.substr(at, 3); three == "?\?=" || three == "?\?/") {
      c = three.back() == '=' ? '#' : '\\';
      at += 2;
    }
    const auto next = c == '\\' ? source.find_first_not_of(" \t", at + 1) : std::string::npos;
    if (next != std::string::npos && source[next] == '\n') {
      at = next;
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string without_comments(std::string_view written) {
  const std::string joined = spliced(written);
  const std::string_view source = joined;
  std::string code;
  char quote = 0;
  for (std::size_t at = 0; at < source.size(); ++at) {
    const std::string_view rest = source.substr(at);
    if (quote == 0 && (rest.starts_with("//") || rest.starts_with("/*"))) {
      const std::string_view end = rest[1] == '/' ? "\n" : "*/";
      at = std::min(source.find(end, at + 2), source.size()) + end.size() - 1;
      code += rest[1] == '/' ? '\n' : ' ';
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

std::optional<Directive> directive_in(const std::string& line) {
  const auto hash = line.find_first_not_of(" \t");
  if (hash == std::string::npos || line[hash] != '#') return std::nullopt;
  const std::string rest = trimmed(line.substr(hash + 1));
  const auto end = std::ranges::find_if_not(rest, is_word);
  return Directive{{rest.begin(), end}, trimmed(std::string(end, rest.end()))};
}

}  // namespace cldyno
