// Questions about all the code that a compiler reads for a program: its macros, its preludes, its
// source and its includes. Comments never count, and every #if branch does.
#pragma once

#include <memory>
#include <optional>
#include <set>

#include "model/program.hpp"

namespace cldyno {

class LexedSource;

class ProgramCode {
 public:
  explicit ProgramCode(const Program& program);
  // This is for a source alone, whose includes are not followed.
  explicit ProgramCode(const SourceCode& source);

  // These are the identifiers and the keywords, without the names of the macros given by -D.
  [[nodiscard]] const std::set<std::string_view>& words() const { return words_; }
  [[nodiscard]] bool has_word_with(std::string_view part) const;
  // Returns false only if no type has an alignment of its own.
  [[nodiscard]] bool names_aligned_type() const;
  // Returns whether a word has the name of this scalar type in it, as float4 has "float".
  [[nodiscard]] bool names_type(std::string_view scalar) const;
  [[nodiscard]] bool casts_to_pointer(std::string_view scalar) const;
  // Returns 1 more than the highest axis in a call such as get_global_id(1).
  [[nodiscard]] std::size_t axes_used() const;

  // Returns false only if a -D of this name cannot change the compiled code. It can if the code or
  // another macro's value names it, if ## can paste it together, or if the program hides code.
  [[nodiscard]] bool may_use_macro(const std::string& name) const;
  // Returns the macros that the code itself defines.
  [[nodiscard]] std::set<std::string> defined_macros() const;

  struct Redefinition {
    std::string text;  // all that follows #define
    bool conditional = false;
  };
  // Returns the code's first #define that would override a -D. One under a test of the macro
  // itself is only a default.
  [[nodiscard]] std::optional<Redefinition> redefinition_of(const std::string& name,
                                                            const std::string& value) const;

  [[nodiscard]] bool defines_function(const std::string& name) const;
  [[nodiscard]] std::set<std::string> static_names() const;
  // Returns the variables at program scope, and the static ones in functions, that are not
  // constant.
  [[nodiscard]] std::vector<std::string> writable_variables() const;
  // Returns false only if no code of the function can name that parameter.
  [[nodiscard]] bool may_use_parameter(const std::string& function,
                                       const std::string& parameter) const;

  struct Uses {
    std::set<std::string> functions;  // that take the value as their first argument
    bool complete = true;             // false if the value was lost sight of, as in a pasted call
  };
  // Follows a parameter of `function` through the helpers and the macros that it is passed to.
  [[nodiscard]] Uses uses_of(const std::string& function, const std::string& parameter) const;

  [[nodiscard]] const LexedSource& lexed() const { return *lexed_; }

 private:
  ProgramCode(const std::string& text, std::size_t given_macros, bool complete);

  std::shared_ptr<const LexedSource> lexed_;
  std::size_t given_macros_;  // so many directives at the start stand for -D options
  bool complete_, pastes_ = false;
  std::set<std::string_view> words_;
};

}  // namespace cldyno
