#include "source/lexer.hpp"

#include <algorithm>
#include <utility>

#include "support/text.hpp"

namespace cldyno {
namespace {

using TokenKind = Token::Kind;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t length_through(std::string_view text, std::string_view closer, std::size_t from) {
  const std::size_t at = text.find(closer, from);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

// Returns 0 unless the text starts with a C++ raw string, as in R"cl(...)cl".
std::size_t raw_string_length(std::string_view text) {
  constexpr std::size_t longest_opener = 19;
  if (!text.starts_with("R\"")) return 0;
  const std::size_t open = text.substr(0, longest_opener).find_first_of("( \n");
  if (open == std::string_view::npos || text[open] != '(') return 0;
  return length_through(text, ")" + std::string(text.substr(2, open - 2)) + '"', open);
}

std::size_t literal_length(std::string_view text) {
  for (std::size_t end = 1; end < text.size(); ++end) {
    if (text[end] == '\n') return end;
    if (text[end] == text.front()) return end + 1;
    if (text[end] == '\\' && !text.substr(end + 1).starts_with('\n')) ++end;
  }
  return text.size();
}

std::size_t number_length(std::string_view text) {
  const auto is_exponent_sign = [&](std::size_t at) {
    return (text[at] == '+' || text[at] == '-') &&
           contains(std::string_view("eEpP"), text[at - 1]) && at + 1 < text.size() &&
           is_digit(text[at + 1]);
  };
  std::size_t end = 1;
  while (end < text.size() && (is_word(text[end]) || text[end] == '.' || is_exponent_sign(end)))
    ++end;
  return end;
}

// Only these signs have several characters. Stored winners are found by where tokens end, so `==`
// and `+=` stay two signs each.
std::size_t sign_length(std::string_view text) {
  if (text.starts_with("<<=") || text.starts_with(">>=")) return 3;
  const bool doubled =
      text.size() > 1 && text[0] == text[1] && contains(std::string_view("+-<>&|#"), text[0]);
  return doubled || text.starts_with("->") ? 2 : 1;
}

Token first_token(std::string_view text, bool has_raw_strings) {
  const char first = text.front();
  if (is_digit(first) || (first == '.' && text.size() > 1 && is_digit(text[1])))
    return {text.substr(0, number_length(text)), TokenKind::number};
  if (const std::size_t raw = has_raw_strings ? raw_string_length(text) : 0; raw != 0)
    return {text.substr(0, raw), TokenKind::raw_string};
  if (is_word(first))
    return {{text.begin(), std::ranges::find_if_not(text, is_word)}, TokenKind::word};
  if (first == '"' || first == '\'')
    return {text.substr(0, literal_length(text)), TokenKind::literal};
  if (text.starts_with("//")) return {text.substr(0, text.find('\n')), TokenKind::comment};
  if (text.starts_with("/*"))
    return {text.substr(0, length_through(text, "*/", 2)), TokenKind::comment};
  return {text.substr(0, sign_length(text)), TokenKind::sign};
}

Directive directive_of(Tokens tokens) {
  const Tokens rest = tokens.subspan(tokens.front().text == "%" ? 2 : 1);  // %: is a #
  if (rest.empty() || rest.front().kind != TokenKind::word) return {tokens, {}, rest};
  return {tokens, rest.front().text, rest.subspan(1)};
}

}  // namespace

std::string spelling_of(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens)
    text.append(token.spaced && !text.empty() ? " " : "").append(token.text);
  return text;
}

bool has_word(Tokens tokens, std::string_view word) {
  return std::ranges::find(tokens, word, &Token::text) != tokens.end();
}

std::string_view Directive::name() const {
  return !operand.empty() && operand.front().kind == TokenKind::word ? operand.front().text : "";
}

bool Directive::takes_arguments() const {
  return operand.size() > 1 && operand[1].text == "(" && !operand[1].spaced;
}

Tokens Directive::replacement() const {
  const auto last =
      takes_arguments() ? std::ranges::find(operand, ")", &Token::text) : operand.begin();
  return last == operand.end() ? Tokens() : Tokens(last + 1, operand.end());
}

LexedSource::LexedSource(std::string_view written, Language language) {
  join_lines(written);
  for (const auto& [begin, end] : split_tokens(language))
    directives.push_back(directive_of(Tokens(tokens).subspan(begin, end - begin)));
  track_branches();
}

// Of the trigraphs, only the two that can hide a directive are replaced.
void LexedSource::join_lines(std::string_view written) {
  joined_.reserve(written.size());
  for (std::size_t at = 0; at < written.size();) {
    const std::size_t special = std::min(written.find_first_of("\\?", at), written.size());
    joined_ += written.substr(at, special - at);
    if (special == written.size()) break;
    const std::string_view three = written.substr(special, 3);
    const bool is_trigraph = three == "?\?=" || three == "?\?/";
    char meant = three.front();
    if (is_trigraph) meant = three.back() == '=' ? '#' : '\\';
    at = special + (is_trigraph ? 3 : 1);
    const std::size_t next = meant == '\\' ? written.find_first_not_of(" \t", at) : written.size();
    if (next < written.size() && written[next] == '\n') {
      at = next + 1;
    } else {
      joined_ += meant;
    }
    if (at - joined_.size() != shifts_.back().second)
      shifts_.emplace_back(joined_.size(), at - joined_.size());
  }
}

std::vector<std::pair<std::size_t, std::size_t>> LexedSource::split_tokens(Language language) {
  std::vector<std::pair<std::size_t, std::size_t>> ranges;
  bool starts_line = true;
  bool in_directive = false;
  bool spaced = false;
  for (std::string_view rest = joined_; !rest.empty();) {
    if (const char c = rest.front(); c == ' ' || (c >= '\t' && c <= '\r')) {
      starts_line = starts_line || c == '\n';
      spaced = true;
      rest.remove_prefix(1);
      continue;
    }
    Token token = first_token(rest, language == Language::cxx);
    const bool is_comment = token.kind == TokenKind::comment;
    if (!is_comment && std::exchange(starts_line, false)) {
      in_directive = rest.starts_with('#') || rest.starts_with("%:");
      if (in_directive) ranges.emplace_back(tokens.size(), 0);
    }
    token.spaced = std::exchange(spaced, is_comment);
    token.in_directive = in_directive && !starts_line;
    (is_comment ? comments : tokens).push_back(token);
    if (token.in_directive) ranges.back().second = tokens.size();
    rest.remove_prefix(token.text.size());
  }
  return ranges;
}

// A directive's own tokens belong to the branch before it.
void LexedSource::track_branches() {
  std::uint32_t current = 0;
  const auto enter = [&](const Branch& branch) {
    current = static_cast<std::uint32_t>(branches.size());
    branches.push_back(branch);
  };
  auto directive = directives.cbegin();
  for (Token& token : tokens) {
    token.branch = current;
    if (directive == directives.cend() || &token != &directive->tokens.back()) continue;
    const Directive& done = *directive++;
    const Branch& open = branches[current];
    if (done.keyword.starts_with("if")) {
      enter({current, &done, 0, nullptr, open.alternative});
    } else if (current == 0) {
      continue;
    } else if (done.keyword == "endif") {
      current = open.parent;
    } else if (done.keyword.starts_with("el")) {
      enter({open.parent, &done, current, open.defines_tested, &done});
    } else if (done.keyword == "define" && has_word(open.head->operand, done.name())) {
      enter({open.parent, open.head, open.previous, &done, open.alternative});
    }
  }
}

std::size_t LexedSource::written_offset(const char* place) const {
  const auto offset = static_cast<std::size_t>(place - joined_.data());
  return offset + std::prev(std::ranges::upper_bound(shifts_, std::pair(offset, SIZE_MAX)))->second;
}

std::size_t LexedSource::begin_of(const Token& token) const {
  return written_offset(token.text.data());
}

std::size_t LexedSource::end_of(const Token& token) const {
  return written_offset(token.text.data() + token.text.size());
}

std::vector<const Branch*> LexedSource::branches_around(const Token& token) const {
  std::vector<const Branch*> around;
  for (std::uint32_t at = token.branch; at != 0; at = branches[at].parent)
    around.push_back(&branches[at]);
  std::ranges::reverse(around);
  return around;
}

std::vector<const Directive*> LexedSource::heads_of(const Branch& branch) const {
  std::vector<const Directive*> heads;
  for (const Branch* at = &branch; at->head != nullptr; at = &branches[at->previous])
    heads.push_back(at->head);
  std::ranges::reverse(heads);
  return heads;
}

bool LexedSource::is_conditional(const Directive& directive) const {
  return std::ranges::any_of(branches_around(directive.tokens.front()), [](const Branch* branch) {
    return branch->defines_tested == nullptr || !branch->defines_tested->replacement().empty();
  });
}

void Rewriter::replace(Tokens tokens, std::string_view text) {
  const std::size_t begin = lexed_.begin_of(tokens.front());
  done_.append(written_.substr(copied_, begin - copied_)).append(text);
  copied_ = lexed_.end_of(tokens.back());
  for (const char c : written_.substr(begin, copied_ - begin)) done_ += c == '\n' ? "\\\n" : "";
}

}  // namespace cldyno
