// The one lexer of C and OpenCL C. It reads a text as the preprocessor does, short of expanding
// macros and choosing among #if branches. Other folders ask their questions through
// program_code.hpp.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cldyno {

struct Token {
  // A `literal` is a string or a character. An unclosed one ends with its line.
  enum class Kind : std::uint8_t { word, number, literal, raw_string, sign, comment };

  std::string_view text;  // with continued lines joined
  Kind kind = Kind::sign;
  bool spaced = false;  // white space or a comment comes before it
  bool in_directive = false;
  std::uint32_t branch = 0;  // an index into LexedSource::branches
};

using Tokens = std::span<const Token>;

// Returns the tokens' text, with one space wherever they were apart.
std::string spelling_of(Tokens tokens);
bool has_word(Tokens tokens, std::string_view word);

struct Directive {
  // These are about a #define or an #undef. The name is empty if the directive has none.
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] bool takes_arguments() const;
  [[nodiscard]] Tokens replacement() const;

  Tokens tokens;             // all of them, from the # on
  std::string_view keyword;  // "define"
  Tokens operand;            // what follows the keyword
};

// A Branch is a stretch of text that stands under the same #if lines.
struct Branch {
  std::uint32_t parent = 0;
  // This is the #if, #elif or #else that opens it. Branch 0, the text outside all groups, has none.
  const Directive* head = nullptr;
  std::uint32_t previous = 0;  // the group's branch before that #elif or #else, or 0
  // An earlier #define in the group may set a name that its head tests, as an include guard does.
  const Directive* defines_tested = nullptr;
  // This is the innermost #elif or #else that the text stands under, in this group or an outer one.
  const Directive* alternative = nullptr;
};

// Any bytes can be lexed. The members point into the object, so it is neither copied nor moved.
class LexedSource {
 public:
  // Only C++ has raw strings.
  enum class Language { c, cxx };
  explicit LexedSource(std::string_view written, Language language = Language::c);
  LexedSource(const LexedSource&) = delete;
  LexedSource& operator=(const LexedSource&) = delete;
  ~LexedSource() = default;

  // These return where a token starts and ends in the text as it was written.
  [[nodiscard]] std::size_t begin_of(const Token& token) const;
  [[nodiscard]] std::size_t end_of(const Token& token) const;
  // Returns the branches that a token stands in, the outermost first.
  [[nodiscard]] std::vector<const Branch*> branches_around(const Token& token) const;
  // Returns the #if of the branch's group, and its #elif and #else lines up to the branch's own.
  [[nodiscard]] std::vector<const Directive*> heads_of(const Branch& branch) const;

  // Returns whether it stands under any #if but an include guard.
  [[nodiscard]] bool is_conditional(const Directive& directive) const;

  std::vector<Token> tokens, comments;
  std::vector<Directive> directives;
  std::vector<Branch> branches{1};

 private:
  void join_lines(std::string_view written);
  // Returns the range of each directive among the tokens.
  std::vector<std::pair<std::size_t, std::size_t>> split_tokens(Language language);
  void track_branches();
  [[nodiscard]] std::size_t written_offset(const char* place) const;

  std::string joined_;
  // From each of these offsets in `joined_` on, the written text is ahead by so many bytes.
  std::vector<std::pair<std::size_t, std::size_t>> shifts_{{0, 0}};
};

// A Rewriter copies a text as it was written, with some of its tokens replaced.
class Rewriter {
 public:
  Rewriter(std::string_view written, const LexedSource& lexed) : written_(written), lexed_(lexed) {}

  // The calls go from the start of the text to its end. The lines that the tokens spanned follow
  // `text` as empty continued lines, so that the later ones keep their numbers.
  void replace(Tokens tokens, std::string_view text);
  [[nodiscard]] std::string finish() const { return done_ + std::string(written_.substr(copied_)); }

 private:
  std::string_view written_;
  const LexedSource& lexed_;
  std::string done_;
  std::size_t copied_ = 0;
};

}  // namespace cldyno
