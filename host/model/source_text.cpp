#include "model/source_text.hpp"

#include <cctype>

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

std::size_t token_length(std::string_view text) {
  std::size_t end = 1;
  if (is_word(text.front())) {
    while (end < text.size() && is_word(text[end])) ++end;
    return end;
  }
  if (text.front() == '"' || text.front() == '\'') {
    while (end < text.size() && text[end] != text.front()) end += text[end] == '\\' ? 2 : 1;
    return end + 1;
  }
  for (const std::string_view sign :
       {"<<=", ">>=", "++", "--", "->", "<<", ">>", "&&", "||", "##"}) {
    if (text.starts_with(sign)) return sign.size();
  }
  return end;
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
      code += source.substr(std::min(++at, source.size()), 1);
    } else if (c == quote || c == '\n') {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    }
  }
  return code;
}

std::string as_tokens(std::string_view source) {
  std::string tokens;
  for (const std::string& line : lines_of(without_comments(source))) {
    const auto directive = directive_in(line);
    if (directive) tokens += '\n';
    for (std::string_view rest = line; !rest.empty();) {
      const std::string_view token = rest.substr(0, token_length(rest));
      rest.remove_prefix(token.size());
      if (std::isspace(static_cast<unsigned char>(token.front())) != 0) continue;
      // A space before the parenthesis of a macro's definition makes it part of the macro's text.
      const bool is_defined = tokens.ends_with("\n# define ");
      tokens.append(token).append(is_defined && rest.starts_with('(') ? "" : " ");
    }
    if (directive) tokens += '\n';
  }
  return tokens;
}

std::optional<Directive> directive_in(const std::string& line) {
  const auto hash = line.find_first_not_of(" \t");
  if (hash == std::string::npos || line[hash] != '#') return std::nullopt;
  const std::string rest = trimmed(line.substr(hash + 1));
  const auto end = std::ranges::find_if_not(rest, is_word);
  return Directive{{rest.begin(), end}, trimmed(std::string(end, rest.end()))};
}

}  // namespace cldyno
