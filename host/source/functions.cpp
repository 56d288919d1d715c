// The questions of ProgramCode that are about declarations: where functions and variables are
// defined, and what the functions call.
#include <map>

#include "source/lexer.hpp"
#include "source/program_code.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// This is what stands between a pair of brackets.
struct Bracketed {
  std::size_t close = 0;  // the closing bracket's place, or the number of tokens if there is none
  // The parts between the outer commas. Their own brackets are left out.
  std::vector<std::vector<std::string_view>> parts{1};
};

// A Definition is a function or a macro.
struct Definition {
  std::vector<std::string_view> parameters;
  Tokens body;
};

// Each branch of an #if may open or close the same block, so only the first one is counted.
Bracketed bracketed(const LexedSource& source, Tokens tokens, std::size_t open) {
  Bracketed found{open + 1};
  for (int depth = 1; found.close < tokens.size(); ++found.close) {
    const Token& token = tokens[found.close];
    const Directive* alternative = source.branches[token.branch].alternative;
    if (token.in_directive != tokens[open].in_directive ||
        (alternative != nullptr && alternative->tokens.data() > &tokens[open]))
      continue;
    if (contains(std::string_view("([{"), token.text.front())) {
      ++depth;
    } else if (contains(std::string_view(")]}"), token.text.front())) {
      if (--depth == 0) break;
    } else if (token.text == "," && depth == 1) {
      found.parts.emplace_back();
    } else {
      found.parts.back().push_back(token.text);
    }
  }
  return found;
}

std::vector<std::string_view> parameter_names(const Bracketed& list) {
  std::vector<std::string_view> names;
  names.reserve(list.parts.size());
  for (const auto& part : list.parts) names.push_back(part.empty() ? "" : part.back());
  return names;
}

// There are several if they are overloaded, or stand in different #if branches.
std::vector<Definition> functions_named(const LexedSource& source, std::string_view name) {
  const Tokens tokens = source.tokens;
  std::vector<Definition> found;
  for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (tokens[at].text != name || tokens[at].in_directive) continue;
    // A macro may wrap the name, as in KERNEL(name)(...).
    const std::size_t open = at + (tokens[at + 1].text == ")" ? 2 : 1);
    if (tokens[open].text != "(") continue;
    const Bracketed parameters = bracketed(source, tokens, open);
    // Attributes may follow, and so may another branch's version of the heading.
    std::size_t next = parameters.close + 1;
    while (next < tokens.size() && (tokens[next].in_directive || tokens[next].text == "(" ||
                                    tokens[next].kind == Token::Kind::word)) {
      const bool opens = tokens[next].text == "(" && !tokens[next].in_directive;
      next = (opens ? bracketed(source, tokens, next).close : next) + 1;
    }
    if (next >= tokens.size() || tokens[next].text != "{") continue;
    // Braces under several #if groups may not balance, but no body holds a kernel.
    const Tokens body = tokens.subspan(next, bracketed(source, tokens, next).close - next);
    const auto end = std::ranges::find_if(body, [](const Token& token) {
      return !token.in_directive && (token.text == "kernel" || token.text == "__kernel");
    });
    found.push_back({parameter_names(parameters), {body.begin(), end}});
  }
  return found;
}

struct Declaration {
  std::string_view writable;  // the name that it declares, if that is a writable variable
  std::size_t body = SIZE_MAX, end = 0;  // the places of a function's opening brace, and of its end
};

Declaration declaration_at(const LexedSource& source, std::size_t start) {
  const Tokens tokens = source.tokens;
  Declaration found{.writable = {}, .end = start};
  std::vector<std::string_view> words;  // those before any initialiser, and outside brackets
  bool has_parameters = false;
  bool has_initialiser = false;
  for (std::size_t& at = found.end; at < tokens.size() && tokens[at].text != ";"; ++at) {
    const Token& token = tokens[at];
    if (token.in_directive) continue;
    has_initialiser = has_initialiser || token.text == "=";
    const bool is_attribute = token.text.starts_with("__attribute") && at + 1 < tokens.size();
    if (is_attribute || contains(std::string_view("([{"), token.text.front())) {
      has_parameters = has_parameters || (token.text == "(" && !has_initialiser);
      if (token.text == "{" && has_parameters && !has_initialiser) found.body = at;
      at = bracketed(source, tokens, is_attribute ? at + 1 : at).close;
      if (found.body <= at) break;
    } else if (token.kind == Token::Kind::word && !has_initialiser) {
      words.push_back(token.text);
    }
  }
  found.end = std::min(found.end, tokens.size());
  const auto count = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::count_if(words, [&](auto word) { return contains(wanted, word); });
  };
  // A type's own declaration has a keyword and a tag, and a variable has a name besides.
  if (!has_parameters && std::ssize(words) - count({"struct", "union", "enum"}) >= 2 &&
      count({"typedef", "const", "constant", "__constant", "sampler_t"}) == 0)
    found.writable = words.back();
  return found;
}

// Follows one value from a function's parameter through the calls and the macros that it reaches.
class ValueFollower {
 public:
  explicit ValueFollower(const LexedSource& source) : source_(source) {
    for (const Directive& directive : source.directives) {
      if (directive.keyword == "define") macros_.emplace(directive.name(), &directive);
    }
  }

  ProgramCode::Uses uses_of(std::string_view function, std::string_view parameter) {
    for (const Definition& definition : functions_named(source_, function))
      add(definition.body, parameter);
    while (!pending_.empty()) {
      const auto [body, name] = pending_.back();
      pending_.pop_back();
      std::int64_t unexplained = 0;
      for (std::size_t at = 0; at < body.size(); ++at) {
        const bool is_member = at > 0 && (body[at - 1].text == "." || body[at - 1].text == "->");
        unexplained +=
            static_cast<int>(body[at].text == name && !is_member) - visit(body, at, name);
      }
      if (unexplained > 0) uses_.complete = false;
    }
    return uses_;
  }

 private:
  void add(Tokens body, std::string_view name) {
    if (seen_.emplace(body.data(), name).second) pending_.emplace_back(body, name);
  }

  // Returns how many arguments of a call at this place are the value.
  int visit(Tokens body, std::size_t at, std::string_view name) {
    if (body[at].kind != Token::Kind::word) return 0;
    // A macro sees the names around the place where it is used.
    for (auto [macro, end] = macros_.equal_range(body[at].text); macro != end; ++macro) {
      if (!contains(definition_of(*macro->second).parameters, name))
        add(macro->second->replacement(), name);
    }
    if (at + 1 == body.size() || body[at + 1].text != "(") return 0;
    const auto arguments = bracketed(source_, body, at + 1).parts;
    int count = 0;
    for (std::size_t place = 0; place < arguments.size(); ++place) {
      if (arguments[place] != std::vector{name}) continue;
      ++count;
      if (calls_.emplace(body[at].text, place, arguments.size()).second)
        pass_to(body[at].text, place, arguments.size());
    }
    return count;
  }

  void pass_to(std::string_view callee, std::size_t place, std::size_t count) {
    std::vector<std::string_view> names{callee};
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (place == 0) uses_.functions.emplace(names[i]);
      auto definitions = functions_named(source_, names[i]);
      for (auto [macro, end] = macros_.equal_range(names[i]); macro != end; ++macro) {
        const Tokens text = macro->second->replacement();
        if (macro->second->takes_arguments() || text.size() != 1) {
          definitions.push_back(definition_of(*macro->second));
        } else if (!contains(names, text.front().text)) {
          names.push_back(text.front().text);  // the macro is another name for a function
        }
      }
      // With another number of arguments, a macro or an #if has moved them in ways not seen here.
      for (const Definition& definition : definitions) {
        if (definition.parameters.size() == count && is_identifier(definition.parameters[place])) {
          add(definition.body, definition.parameters[place]);
        } else {
          uses_.complete = false;
        }
      }
    }
  }

  [[nodiscard]] Definition definition_of(const Directive& macro) const {
    if (!macro.takes_arguments()) return {{}, macro.replacement()};
    return {parameter_names(bracketed(source_, macro.operand, 1)), macro.replacement()};
  }

  const LexedSource& source_;
  std::multimap<std::string_view, const Directive*> macros_;
  std::vector<std::pair<Tokens, std::string_view>> pending_;  // a body, and the value's name in it
  std::set<std::pair<const Token*, std::string_view>> seen_;
  std::set<std::tuple<std::string_view, std::size_t, std::size_t>> calls_;
  ProgramCode::Uses uses_;
};

}  // namespace

bool ProgramCode::defines_function(const std::string& name) const {
  return !functions_named(*lexed_, name).empty();
}

// The name is the last word before the declarator goes on. Attributes may come before it.
std::set<std::string> ProgramCode::static_names() const {
  const Tokens tokens = lexed_->tokens;
  std::set<std::string> names;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].text != "static") continue;
    std::string_view name;
    while (++at < tokens.size() && !contains(std::string_view("([=;#"), tokens[at].text.front())) {
      if (tokens[at].text.starts_with("__attribute") && at + 1 < tokens.size()) {
        at = bracketed(*lexed_, tokens, at + 1).close;
      } else if (tokens[at].kind == Token::Kind::word) {
        name = tokens[at].text;
      }
    }
    const bool is_declared = at < tokens.size() && !tokens[at].text.starts_with('#');
    if (is_declared && !name.empty() && !name.starts_with("__")) names.emplace(name);
  }
  return names;
}

std::vector<std::string> ProgramCode::writable_variables() const {
  const Tokens tokens = lexed_->tokens;
  std::vector<std::string> names;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].in_directive) continue;
    const Declaration declared = declaration_at(*lexed_, at);
    if (!declared.writable.empty()) names.emplace_back(declared.writable);
    for (; at < declared.end; ++at) {
      if (at < declared.body || tokens[at].text != "static" || tokens[at].in_directive) continue;
      if (const auto own = declaration_at(*lexed_, at).writable; !own.empty())
        names.emplace_back(own);
    }
  }
  return names;
}

bool ProgramCode::may_use_parameter(const std::string& function,
                                    const std::string& parameter) const {
  const auto definitions = functions_named(*lexed_, function);
  const auto names_it = [&](Tokens tokens) { return has_word(tokens, parameter); };
  return !complete_ || pastes_ || definitions.empty() ||
         std::ranges::any_of(definitions, names_it, &Definition::body) ||
         std::ranges::any_of(lexed_->directives, names_it, &Directive::operand);
}

ProgramCode::Uses ProgramCode::uses_of(const std::string& function,
                                       const std::string& parameter) const {
  return ValueFollower(*lexed_).uses_of(function, parameter);
}

}  // namespace cldyno
