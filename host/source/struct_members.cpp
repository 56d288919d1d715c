#include "source/struct_members.hpp"

#include <set>

#include "source/lexer.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// These bound the work on a source whose types refer to themselves.
constexpr int max_nesting = 24;
constexpr std::size_t max_leaves = 2000;

bool is_qualifier(std::string_view word) {
  return mentions("const volatile typedef private __private", word);
}

}  // namespace

class StructMembers::Parser {
 public:
  Parser(StructMembers& found, const LexedSource& source) : found_(found), source_(source) {
    for (const Directive& directive : source.directives) {
      if (directive.keyword == "undef") undefined_.insert(directive.name());
      if (directive.keyword == "define") add_macro(directive);
    }
    for (const Token& token : source.tokens) {
      if (!token.in_directive) tokens_.push_back(&token);
    }
  }

  void parse() {
    while (at_ < tokens_.size()) {
      if (peek() == "typedef") {
        for (const Declaration& alias : read_declaration(0))
          found_.aliases_.emplace(alias.name, alias);
      } else if (peek() == "struct" || peek() == "union") {
        read_aggregate(0);
      } else {
        ++at_;
      }
    }
  }

 private:
  // A macro of one or two words may be another name for a type.
  void add_macro(const Directive& macro) {
    macros_.emplace(macro.name(), &macro);
    const Tokens text = macro.replacement();
    if (macro.takes_arguments() || text.empty() || text.size() > 2 ||
        text.back().kind != Token::Kind::word)
      return;
    const std::string name(macro.name());
    found_.aliases_.emplace(name, Declaration{name, spelling_of(text), 0, guard_of(text.back())});
  }

  // A group that defines the name that it tests would no longer hold at the end of the source,
  // where the guards are used. So it is left out of them.
  [[nodiscard]] Guard guard_of(const Token& token) const {
    Guard guard;
    for (const Branch* branch : source_.branches_around(token)) {
      if (branch->defines_tested != nullptr) continue;
      for (const Directive* head : source_.heads_of(*branch))
        guard.open += spelling_of(head->tokens) + "\n";
      guard.close += "#endif\n";
    }
    return guard;
  }

  [[nodiscard]] std::string_view peek() const {
    return at_ < tokens_.size() ? tokens_[at_]->text : ";";
  }

  void skip_brackets() {
    for (int depth = 0; at_ < tokens_.size();) {
      const char c = tokens_[at_++]->text.front();
      depth += static_cast<int>(contains(std::string_view("([{"), c)) -
               static_cast<int>(contains(std::string_view(")]}"), c));
      if (depth <= 0) return;
    }
  }

  // A macro that is empty or an attribute counts as one.
  void skip_attributes() {
    for (;;) {
      const auto [first, end] = macros_.equal_range(peek());
      const auto macro = std::find_if(first, end, [](const auto& each) {
        const Tokens text = each.second->replacement();
        return text.empty() || text.front().text.starts_with("__attribute");
      });
      if (macro == end && !peek().starts_with("__attribute")) return;
      ++at_;
      if (macro == end || macro->second->takes_arguments()) skip_brackets();
    }
  }

  // Returns whether a word is a macro that may stand for more than a type or a name.
  bool may_declare(std::string_view word, std::set<std::string_view>& seen) const {
    if (!seen.insert(word).second) return false;
    const auto [first, end] = macros_.equal_range(word);
    return std::any_of(first, end, [&](const auto& macro) {
      const Tokens text = macro.second->replacement();
      return has_word(text, ";") || has_word(text, "__VA_ARGS__") ||
             split_list(spelling_of(text)).size() > 1 ||
             std::ranges::any_of(text,
                                 [&](const Token& inner) { return may_declare(inner.text, seen); });
    });
  }

  // Returns whether an #if may come out differently at the end of the source.
  [[nodiscard]] bool may_change(const Directive& condition) const {
    const bool negated = condition.keyword == "ifndef" || has_word(condition.operand, "!");
    return std::ranges::any_of(condition.operand, [&](const Token& word) {
      const auto macro = macros_.lower_bound(word.text);
      return undefined_.contains(word.text) ||
             (negated && macro != macros_.end() && macro->first == word.text &&
              macro->second > &condition);
    });
  }

  // Returns whether the tokens from `first` on may declare members that are not seen here, or whose
  // #if no longer holds at the end of the source.
  [[nodiscard]] bool may_hide_members(std::size_t first) const {
    const std::size_t end = std::min(at_, tokens_.size());
    std::set<std::string_view> seen;
    for (std::size_t i = first; i < end; ++i) {
      if (may_declare(tokens_[i]->text, seen)) return true;
    }
    const auto after = [&](std::size_t place) {
      return std::ranges::upper_bound(source_.directives, tokens_[place], {},
                                      [](const Directive& each) { return each.tokens.data(); });
    };
    return std::any_of(after(first), after(end - 1), [&](const Directive& directive) {
      const bool is_condition =
          directive.keyword.starts_with("if") || directive.keyword.starts_with("elif");
      return directive.keyword == "include" || (is_condition && may_change(directive));
    });
  }

  // Reads from `struct`, `union` or `enum` to the end of the type, and returns the type's name.
  std::string read_aggregate(int depth) {
    const Token& keyword = *tokens_[at_++];
    skip_attributes();
    std::string tag =
        is_identifier(peek()) ? fmt::format("{} {}", keyword.text, tokens_[at_++]->text) : "";
    if (peek() != "{") return tag;
    if (keyword.text == "enum" || depth > max_nesting) {
      skip_brackets();
      return {};
    }
    const std::size_t start = at_++;
    std::string name = fmt::format("{{{}", start);
    std::vector<Declaration> members;
    while (at_ < tokens_.size() && peek() != "}") append(members, read_declaration(depth + 1));
    ++at_;
    if (!may_hide_members(start)) found_.bodies_[name] = members;
    if (!tag.empty()) found_.aliases_.emplace(tag, Declaration{tag, name, 0, guard_of(keyword)});
    return name;
  }

  // The last identifier of a declarator is its name, and the one before the first name is the type.
  std::vector<Declaration> read_declaration(int depth) {
    std::vector<Declaration> all(1);
    for (skip_attributes(); peek() != ";" && peek() != "}"; skip_attributes()) {
      Declaration& last = all.back();
      const Token& token = *tokens_[at_];
      if (token.text == "struct" || token.text == "union" || token.text == "enum") {
        last.type = read_aggregate(depth);
        last.guard = guard_of(token);
      } else if (token.text == "[" || token.text == "(" || token.text == "{") {
        last.rank += static_cast<std::size_t>(token.text == "[");
        skip_brackets();
      } else {
        ++at_;
        if (token.text == ",") all.push_back({{}, last.type, 0, {}});
        if (token.kind != Token::Kind::word || is_qualifier(token.text)) continue;
        if (!last.name.empty()) last.type = last.name;
        last.name = token.text;
        last.guard = guard_of(token);
      }
    }
    at_ += static_cast<std::size_t>(peek() == ";" || depth == 0);
    // A struct or a union with no name lends its members to the one around it.
    if (all.front().name.empty() && !all.front().type.starts_with('{')) all.clear();
    return all;
  }

  StructMembers& found_;
  const LexedSource& source_;
  std::multimap<std::string_view, const Directive*> macros_;
  std::set<std::string_view> undefined_;
  std::vector<const Token*> tokens_;  // those outside directives
  std::size_t at_ = 0;
};

StructMembers::StructMembers(const ProgramCode& code) { Parser(*this, code.lexed()).parse(); }

void StructMembers::collect(const Declaration& declaration, Leaf leaf, int depth,
                            std::vector<Leaf>& leaves) const {
  if (depth > max_nesting || leaves.size() > max_leaves) return;
  for (std::size_t axis = 0; axis < declaration.rank; ++axis) leaf.designator += "[0]";
  leaf.guard = {leaf.guard.open + declaration.guard.open,
                leaf.guard.close + declaration.guard.close};
  if (const auto body = bodies_.find(declaration.type); body != bodies_.end()) {
    for (const Declaration& member : body->second) {
      const bool dotted = !leaf.designator.empty() && !member.name.empty();
      collect(member, {leaf.designator + (dotted ? "." : "") + member.name, leaf.guard}, depth + 1,
              leaves);
    }
    return;
  }
  const std::size_t before = leaves.size();
  for (auto [alias, end] = aliases_.equal_range(declaration.type); alias != end; ++alias) {
    if (alias->second.type != declaration.type) collect(alias->second, leaf, depth + 1, leaves);
  }
  // If every meaning of the type is a number, the compiler can tell which.
  if (std::all_of(leaves.begin() + static_cast<std::ptrdiff_t>(before), leaves.end(),
                  [&](const Leaf& other) { return other.designator == leaf.designator; })) {
    leaves.resize(before);
    leaves.push_back(leaf);
  }
}

std::vector<StructMembers::Leaf> StructMembers::leaves_of(const std::string& type) const {
  std::vector<Leaf> leaves;
  collect({{}, type, 0, {}}, {}, 0, leaves);
  if (leaves.size() > max_leaves) return {};
  std::erase_if(leaves, [](const Leaf& leaf) {
    return leaf.designator.empty() || leaf.designator.starts_with('[');
  });
  return leaves;
}

}  // namespace cldyno
