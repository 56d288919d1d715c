#include "source/source_text.hpp"

#include "source/includes.hpp"
#include "source/lexer.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::size_t newlines_in(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

// The stored form has a number's dots and signs apart from its digits.
void append_in_parts(std::string_view number, std::string& text) {
  for (std::size_t at = 0; at < number.size(); ++at) {
    if (at > 0 && !(is_word(number[at - 1]) && is_word(number[at]))) text += ' ';
    text += number[at];
  }
}

std::string without_float_suffixes(const std::string& source) {
  const LexedSource lexed(source);
  Rewriter rewriter(source, lexed);
  for (const Token& token : lexed.tokens) {
    if (token.kind != Token::Kind::number) continue;
    const std::string number = lowercase(token.text);
    // In a hexadecimal number, f is a digit until the exponent.
    if (number.ends_with('f') && (!number.starts_with("0x") || contains(number, 'p')) &&
        number.find_first_of(".ep") != std::string::npos)
      rewriter.replace({&token, 1}, token.text.substr(0, number.size() - 1));
  }
  return rewriter.finish();
}

}  // namespace

std::string without_raw_string_wrapper(const std::string& text) {
  const LexedSource source(text, LexedSource::Language::cxx);
  std::map<std::size_t, std::string_view> kept;  // by their offsets
  const auto written = [&](const Token& token) {
    return std::string_view(text).substr(source.begin_of(token),
                                         source.end_of(token) - source.begin_of(token));
  };
  for (const Token& token : source.tokens) {
    if (token.kind != Token::Kind::raw_string) continue;
    const std::string_view whole = written(token);
    const std::size_t open = whole.find('(');
    const std::string closer = fmt::format("){}\"", token.text.substr(2, token.text.find('(') - 2));
    const std::size_t close = whole.find(closer, open);
    if (close == std::string_view::npos)
      fail(Exit::usage, "its C++ raw string never ends; close it with {}", closer);
    kept[source.begin_of(token) + open + 1] = whole.substr(open + 1, close - open - 1);
  }
  if (kept.empty()) return text;
  for (const Token& comment : source.comments) kept[source.begin_of(comment)] = written(comment);
  kept[text.size()];
  std::string unwrapped;
  std::size_t done = 0;
  for (const auto& [begin, part] : kept) {
    unwrapped.append(newlines_in(text.substr(done, begin - done)), '\n').append(part);
    done = begin + part.size();
  }
  return unwrapped;
}

std::string read_kernel_source(const std::filesystem::path& path) {
  const std::string text = read_source(path);
  return located(path.string(), [&] { return without_raw_string_wrapper(text); });
}

std::optional<HeaderComment> header_comment(const std::string& source, std::string_view word) {
  const LexedSource lexed(source);
  for (const Token& comment : lexed.comments) {
    if (!comment.text.starts_with("/*")) continue;
    // The text is taken as it was written, since a backslash means something else in a header.
    const std::size_t end = lexed.end_of(comment);
    for (auto open = lexed.begin_of(comment); open < end; open = source.find("/*", open + 2)) {
      const std::size_t body = std::min(source.find('\n', open), source.size());
      if (trimmed(std::string_view(source).substr(open, body - open).substr(2)) != word) continue;
      const std::size_t close = source.find("*/", body);
      return HeaderComment{source.substr(body, close - body),
                           1 + newlines_in(source.substr(0, open)), close != std::string::npos};
    }
  }
  return std::nullopt;
}

SourceCode without_defines(const SourceCode& source, const std::set<std::string>& macros) {
  const LexedSource lexed(source.c_text);
  Rewriter rewriter(source.c_text, lexed);
  for (const Directive& directive : lexed.directives) {
    if ((directive.keyword == "define" || directive.keyword == "undef") &&
        macros.contains(std::string(directive.name())))
      rewriter.replace(directive.tokens, "");
  }
  return rewriter.finish();
}

Program with_double_literals(Program program) {
  for (const auto& [name, value] : given_macros(program)) {
    if (const std::string wide = without_float_suffixes(value); wide != value)
      program.defines[name] = wide;
  }
  program = with_includes_inlined(std::move(program));
  program.prelude = without_float_suffixes(program.prelude.c_text);
  program.source = without_float_suffixes(program.source.c_text);
  program.options += " -w";  // or -Werror would refuse an inlined #pragma once
  return program;
}

std::map<std::int64_t, std::string> files_by_line(const std::string& source) {
  const LexedSource lexed(source);
  std::map<std::int64_t, std::string> files;
  std::size_t line = 1;
  std::size_t counted = 0;
  for (const auto& [tokens, keyword, operand] : lexed.directives) {
    if (keyword != "line" || operand.size() != 2 || operand[0].text != "1") continue;
    const std::size_t begin = lexed.begin_of(tokens.front());
    line += newlines_in(std::string_view(source).substr(counted, begin - counted));
    counted = begin;
    files[static_cast<std::int64_t>(line)] = operand[1].text.substr(1, operand[1].text.size() - 2);
  }
  return files;
}

std::string as_tokens(std::string_view source) {
  const LexedSource lexed(source);
  std::string text;
  auto directive = lexed.directives.begin();
  for (const Token& token : lexed.tokens) {
    if (token.in_directive && &token == directive->tokens.data()) text += '\n';
    if (token.kind == Token::Kind::number) {
      append_in_parts(token.text, text);
    } else {
      text += token.text;
    }
    // A space before the parenthesis of a macro's definition makes it part of the macro's text.
    if (!token.in_directive || directive->keyword != "define" ||
        &token != directive->operand.data() || !directive->takes_arguments())
      text += ' ';
    if (!token.in_directive || &token != &directive->tokens.back()) continue;
    text += '\n';
    ++directive;
  }
  return text;
}

}  // namespace cldyno
