// Seeded properties of the lexer: texts are made from known tokens, and must give those tokens
// back.
#include "source/lexer.hpp"

#include <random>

#include "helpers/scratch.hpp"
#include "source/source_text.hpp"

namespace cldyno {
namespace {

constexpr auto cxx = LexedSource::Language::cxx;
using Lexeme = std::pair<std::string, Token::Kind>;

class SourceMaker {
 public:
  explicit SourceMaker(unsigned seed) : random_(seed) {}

  std::vector<Lexeme> line() {
    using enum Token::Kind;
    const std::vector<Lexeme> lexemes{{"float", word},
                                      {"_x1", word},
                                      {"R", word},
                                      {"1", number},
                                      {"1.5e+3f", number},
                                      {".5", number},
                                      {"0x1.fp-2", number},
                                      {"\"a // b\"", literal},
                                      {R"("/* \"")", literal},
                                      {"'\"'", literal},
                                      {"'\\''", literal},
                                      {R"y(R"x(a)"b")x")y", raw_string},
                                      {"<<=", sign},
                                      {"->", sign},
                                      {"##", sign},
                                      {"/", sign},
                                      {"*", sign},
                                      {"(", sign},
                                      {"?", sign},
                                      {"\xC3", sign}};
    std::vector<Lexeme> chosen;
    if (random_() % 3 == 0) chosen = {{"#", sign}, {"pragma", word}};
    for (auto count = 1 + random_() % 6; count > 0; --count) chosen.push_back(pick(lexemes));
    return chosen;
  }

  // Writes the line with random gaps between its tokens.
  std::string written(const std::vector<Lexeme>& line) {
    const std::vector<std::string> gaps{" ", "\t\f", " /**/ ", " /* \" \n # // */", " /*/*/ "};
    std::string text = random_() % 2 == 0 ? "" : pick(gaps);
    for (const auto& [token, kind] : line) text += token + pick(gaps);
    return text + pick(std::vector<std::string>{"\n", "// ' /* \n", "\n\n"});
  }

  // Continues a line at random places, even within a token or a comment.
  std::string continued(std::string text) {
    for (std::size_t at = text.size(); at-- > 0;) {
      if (random_() % 10 == 0) text.insert(at, random_() % 2 == 0 ? "\\\n" : "\\ \t\n");
    }
    return text;
  }

 private:
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  std::mt19937 random_;
};

std::vector<Lexeme> lexemes_of(Tokens tokens) {
  std::vector<Lexeme> lexemes;
  for (const Token& token : tokens) lexemes.emplace_back(token.text, token.kind);
  return lexemes;
}

TEST_CASE("comments, gaps and continued lines change neither the tokens nor the directives") {
  for (unsigned seed = 0; seed < 500; ++seed) {
    SourceMaker maker(seed);
    std::vector<Lexeme> all;
    std::vector<std::vector<Lexeme>> directives;
    std::string plain;
    std::string other;
    for (int count = 0; count < 8; ++count) {
      const auto line = maker.line();
      append(all, line);
      if (line.front().first.starts_with('#')) directives.push_back(line);
      plain += maker.written(line);
      other += maker.written(line);
    }
    other = maker.continued(other);
    CAPTURE(other);
    const LexedSource source(other, cxx);
    REQUIRE(lexemes_of(source.tokens) == all);
    REQUIRE(source.directives.size() == directives.size());
    for (std::size_t i = 0; i < directives.size(); ++i)
      CHECK(lexemes_of(source.directives[i].tokens) == directives[i]);
    CHECK(as_tokens(other) == as_tokens(plain));
  }
}

TEST_CASE("a rewrite changes only its own token, and no line's number") {
  for (unsigned seed = 0; seed < 500; ++seed) {
    SourceMaker maker(seed);
    const std::string text =
        maker.continued(maker.written(maker.line()) + maker.written(maker.line()));
    CAPTURE(text);
    const LexedSource source(text, cxx);
    const std::size_t place = seed % source.tokens.size();
    Rewriter rewriter(text, source);
    rewriter.replace({&source.tokens[place], 1}, "other");
    auto expected = lexemes_of(source.tokens);
    expected[place] = {"other", Token::Kind::word};
    const std::string rewritten = rewriter.finish();
    CHECK(lexemes_of(LexedSource(rewritten, cxx).tokens) == expected);
    CHECK(std::ranges::count(rewritten, '\n') == std::ranges::count(text, '\n'));
  }
}

TEST_CASE("each token knows the #if lines above it") {
  const LexedSource source(
      "a\n#if A\nb\n#ifdef B\nc\n#elif C\n#else\nd\n#endif\n#else\ne\n#endif\n#endif\nf");
  std::vector<std::string> seen;
  for (const Token& token : source.tokens) {
    if (token.in_directive) continue;
    std::string& text = seen.emplace_back(token.text);
    for (const Branch* branch : source.branches_around(token)) {
      for (const Directive* head : source.heads_of(*branch)) text += spelling_of(head->tokens);
    }
  }
  CHECK(seen == std::vector<std::string>{"a", "b#if A", "c#if A#ifdef B",
                                         "d#if A#ifdef B#elif C#else", "e#if A#else", "f"});
}

TEST_CASE("the form that stored winners are found by stays as it is") {
  CHECK(as_tokens("#define F(x) x##1 // c\n# define G (2)\na+=1.5e-3f==.5; b<<=c->d \"e f\"") ==
        "\n# define F( x ) x ## 1 \n\n# define G ( 2 ) \n"
        "a + = 1 . 5e - 3f = = . 5 ; b <<= c -> d \"e f\" ");
  CHECK(as_tokens("R\"(a b)\"\n## c") == "R \"(a b)\" \n## c \n");
}

}  // namespace
}  // namespace cldyno
