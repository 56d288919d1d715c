#include "source/program_code.hpp"

#include <unordered_set>

#include "model/build_options.hpp"
#include "source/lexer.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::string all_code(const Program& program) {
  std::string text;
  for (const auto& [name, value] : given_macros(program))
    text.append("#define ").append(name).append(" ").append(value).append("\n");
  return text + program.prelude.c_text.str() + program.source.c_text.str() + "\n" +
         program.included.c_text.str();
}

// Returns whether `test` holds for any `length` tokens in a row.
template <class Test>
bool any_run(Tokens tokens, std::size_t length, const Test& test) {
  for (std::size_t at = 0; at + length <= tokens.size(); ++at) {
    if (test(tokens.subspan(at, length))) return true;
  }
  return false;
}

// Returns whether the name is a row of the code's words and numbers. Any digit counts, since
// __LINE__ and the driver's own macros give numbers too.
bool can_be_pasted(std::string_view name, Tokens tokens) {
  std::set<std::string_view> pieces;
  for (const Token& token : tokens) {
    if (token.text != name && name.find(token.text) != std::string_view::npos)
      pieces.insert(token.text);
  }
  std::vector<bool> reached(name.size() + 1);
  reached.front() = true;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (!reached[at]) continue;
    if (name[at] >= '0' && name[at] <= '9') reached[at + 1] = true;
    for (const std::string_view piece : pieces) {
      if (name.substr(at).starts_with(piece)) reached[at + piece.size()] = true;
    }
  }
  return reached.back();
}

}  // namespace

ProgramCode::ProgramCode(const Program& program)
    : ProgramCode(all_code(program), given_macros(program).size(), !program.hides_code) {}

ProgramCode::ProgramCode(const SourceCode& source) : ProgramCode(source.c_text, 0, true) {}

ProgramCode::ProgramCode(const std::string& text, std::size_t given_macros, bool complete)
    : lexed_(std::make_shared<LexedSource>(text)),
      given_macros_(std::min(given_macros, lexed_->directives.size())),
      complete_(complete) {
  std::unordered_set<std::string_view> seen;
  std::size_t given = 0;
  for (const Token& token : lexed_->tokens) {
    if (given < given_macros_ && &token == lexed_->directives[given].operand.data()) {
      ++given;
    } else if (token.kind == Token::Kind::word) {
      seen.insert(token.text);
    }
  }
  pastes_ =
      has_word(lexed_->tokens, "##") || any_run(lexed_->tokens, 3, [](Tokens run) {
        return run[0].text == ":" && run[1].text == "%" && run[2].text == ":";  // the end of %:%:
      });
  words_ = {seen.begin(), seen.end()};
}

bool ProgramCode::has_word_with(std::string_view part) const {
  return std::ranges::any_of(
      words_, [&](std::string_view word) { return word.find(part) != std::string_view::npos; });
}

bool ProgramCode::names_aligned_type() const {
  return (words_.contains("typedef") || words_.contains("using")) && has_word_with("align");
}

bool ProgramCode::names_type(std::string_view scalar) const {
  return std::ranges::any_of(
      words_, [&](std::string_view word) { return word.find(scalar) != std::string_view::npos; });
}

bool ProgramCode::casts_to_pointer(std::string_view scalar) const {
  return any_run(lexed_->tokens, 3, [&](Tokens run) {
    return run[0].text == scalar && run[1].text == "*" && run[2].text == ")";
  });
}

std::size_t ProgramCode::axes_used() const {
  const auto uses = [&](std::string_view axis) {
    return any_run(lexed_->tokens, 3, [&](Tokens run) {
      return run[0].text.ends_with("_id") && run[1].text == "(" && run[2].text == axis;
    });
  };
  if (uses("2")) return 3;
  return uses("1") ? 2 : 1;
}

bool ProgramCode::may_use_macro(const std::string& name) const {
  const std::string bare = macro_name(name);
  return !complete_ || words_.contains(bare) || (pastes_ && can_be_pasted(bare, lexed_->tokens));
}

std::set<std::string> ProgramCode::defined_macros() const {
  std::set<std::string> names;
  for (const Directive& directive : std::span(lexed_->directives).subspan(given_macros_)) {
    if (directive.keyword == "define" && !directive.name().empty()) names.emplace(directive.name());
  }
  return names;
}

std::optional<ProgramCode::Redefinition> ProgramCode::redefinition_of(
    const std::string& name, const std::string& value) const {
  for (const Directive& directive : std::span(lexed_->directives).subspan(given_macros_)) {
    if (directive.keyword != "define" || directive.name() != name ||
        spelling_of(directive.operand.subspan(1)) == value)
      continue;
    bool is_default = false;
    for (const Branch* branch : lexed_->branches_around(directive.tokens.front())) {
      for (const Directive* head : lexed_->heads_of(*branch))
        is_default = is_default || has_word(head->operand, name);
    }
    if (!is_default)
      return Redefinition{spelling_of(directive.operand), lexed_->is_conditional(directive)};
  }
  return std::nullopt;
}

}  // namespace cldyno
