#include "model/struct_members.hpp"

#include <fmt/core.h>

#include <set>

#include "model/source_text.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// These bound the work on a source whose types refer to themselves.
constexpr int max_nesting = 24;
constexpr std::size_t max_leaves = 2000;

std::vector<std::string> tokens_of(std::string_view line) {
  std::vector<std::string> tokens;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (at > 0 && is_word(line[at]) && is_word(line[at - 1])) {
      tokens.back() += line[at];
    } else if (line[at] != ' ' && line[at] != '\t') {
      tokens.emplace_back(1, line[at]);
    }
  }
  return tokens;
}

bool is_qualifier(const std::string& word) {
  return mentions("const volatile typedef private __private", word);
}

}  // namespace

class StructMembers::Parser {
 public:
  Parser(StructMembers& found, const std::string& source) : found_(found) {
    for (const std::string& line : lines_of(without_comments(source))) {
      const auto directive = directive_in(line);
      if (directive) {
        read_directive(*directive, line);
        tokens_.push_back({"#" + directive->keyword + " " + directive->operand, 0});
        continue;
      }
      for (std::string& text : tokens_of(line))
        tokens_.push_back({std::move(text), guards_.size() - 1});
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
  struct Token {
    std::string text;
    std::size_t guard;
  };
  struct Macro {
    std::string text;   // all that follows its name
    std::size_t place;  // among the tokens

    [[nodiscard]] bool takes_arguments() const { return text.starts_with('('); }
    [[nodiscard]] std::string replacement() const {
      return trimmed(takes_arguments() ? text.substr(text.find(')') + 1) : text);
    }
  };

  // A group that defines the name that it tests would no longer hold at the end of the source,
  // where the guards are used. So it is left out of them.
  void read_directive(const Directive& directive, const std::string& line) {
    const auto& [keyword, operand] = directive;
    const auto words = tokens_of(operand);
    if (keyword == "undef") undefined_.insert(operand);
    if (keyword == "define" && !words.empty() && is_identifier(words.front())) {
      macros_.emplace(words.front(), Macro{operand.substr(words.front().size()), tokens_.size()});
      if (!groups_.empty() && mentions(groups_.back(), words.front())) groups_.back().clear();
      if (words.size() > 1 && words.size() < 4 && is_identifier(words.back()))
        found_.aliases_.emplace(
            words.front(),
            Declaration{words.front(), join(std::vector(words.begin() + 1, words.end()), " "), 0,
                        guard()});
    } else if (keyword.starts_with("if")) {
      groups_.push_back(line + "\n");
    } else if (keyword.starts_with("el") && !groups_.empty() && !groups_.back().empty()) {
      groups_.back() += line + "\n";
    } else if (keyword == "endif" && !groups_.empty()) {
      groups_.pop_back();
    }
    guards_.push_back(guard());
  }

  [[nodiscard]] Guard guard() const {
    Guard all;
    for (const std::string& group : groups_)
      all = {all.open + group, all.close + (group.empty() ? "" : "#endif\n")};
    return all;
  }

  [[nodiscard]] std::string peek() const { return at_ < tokens_.size() ? tokens_[at_].text : ";"; }

  void skip_brackets() {
    for (int depth = 0; at_ < tokens_.size();) {
      const char c = tokens_[at_++].text.front();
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
        return each.second.replacement().empty() ||
               each.second.replacement().starts_with("__attribute");
      });
      if (macro == end && !peek().starts_with("__attribute")) return;
      ++at_;
      if (macro == end || macro->second.takes_arguments()) skip_brackets();
    }
  }

  // Returns whether a word is a macro that may stand for more than a type or a name.
  bool may_declare(const std::string& word, std::set<std::string>& seen) const {
    if (!seen.insert(word).second) return false;
    const auto [first, end] = macros_.equal_range(word);
    return std::any_of(first, end, [&](const auto& macro) {
      const std::string text = macro.second.replacement();
      return contains(text, ';') || split_list(text).size() > 1 || mentions(text, "__VA_ARGS__") ||
             std::ranges::any_of(tokens_of(text), [&](const std::string& inner) {
               return may_declare(inner, seen);
             });
    });
  }

  // Returns whether the tokens from `first` on may declare members that are not seen here, or whose
  // #if no longer holds at the end of the source.
  [[nodiscard]] bool may_hide_members(std::size_t first) const {
    std::set<std::string> seen;
    for (std::size_t i = first; i < std::min(at_, tokens_.size()); ++i) {
      const std::string& text = tokens_[i].text;
      if (text.starts_with("#include") || may_declare(text, seen)) return true;
      if (!text.starts_with("#if") && !text.starts_with("#elif")) continue;
      const bool negated = text.starts_with("#ifndef") || contains(text, '!');
      for (const std::string& word : tokens_of(text)) {
        const auto macro = macros_.find(word);
        if (undefined_.contains(word) ||
            (negated && macro != macros_.end() && macro->second.place > i))
          return true;
      }
    }
    return false;
  }

  // Reads from `struct`, `union` or `enum` to the end of the type, and returns the type's name.
  std::string read_aggregate(int depth) {
    const Token keyword = tokens_[at_++];
    skip_attributes();
    std::string tag = is_identifier(peek()) ? keyword.text + " " + tokens_[at_++].text : "";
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
    if (!tag.empty())
      found_.aliases_.emplace(tag, Declaration{tag, name, 0, guards_[keyword.guard]});
    return name;
  }

  // The last identifier of a declarator is its name, and the one before the first name is the type.
  std::vector<Declaration> read_declaration(int depth) {
    std::vector<Declaration> all(1);
    for (skip_attributes(); peek() != ";" && peek() != "}"; skip_attributes()) {
      Declaration& last = all.back();
      const Token token = tokens_[at_];
      if (mentions("struct union enum", token.text) && is_identifier(token.text)) {
        last.type = read_aggregate(depth);
        last.guard = guards_[token.guard];
      } else if (token.text == "[" || token.text == "(" || token.text == "{") {
        last.rank += static_cast<std::size_t>(token.text == "[");
        skip_brackets();
      } else {
        ++at_;
        if (token.text == ",") all.push_back({{}, last.type, 0, {}});
        if (!is_identifier(token.text) || is_qualifier(token.text)) continue;
        if (!last.name.empty()) last.type = last.name;
        last.name = token.text;
        last.guard = guards_[token.guard];
      }
    }
    at_ += static_cast<std::size_t>(peek() == ";" || depth == 0);
    // A struct or a union with no name lends its members to the one around it.
    if (all.front().name.empty() && !all.front().type.starts_with('{')) all.clear();
    return all;
  }

  StructMembers& found_;
  std::vector<std::string> groups_;  // the directives so far of each open #if group
  std::vector<Guard> guards_{{}};
  std::multimap<std::string, Macro> macros_;
  std::set<std::string> undefined_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
};

StructMembers::StructMembers(const std::string& source) { Parser(*this, source).parse(); }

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
