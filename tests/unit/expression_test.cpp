#include "expr/expression.hpp"

#include "helpers/scratch.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

std::optional<Number> only_n(const std::string& name) {
  return name == "n" ? std::optional(Number(10)) : std::nullopt;
}

std::string value_text(const std::string& text) {
  return evaluate(parse_expression(text), only_n).text();
}

TEST_CASE("expressions follow C, with integers and floats") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1 + 2 * 3", "7"},
      {"(1 + 2) * 3", "9"},
      {"10 - 3 - 2", "5"},
      {"7 / 2", "3"},
      {"-7 / 2", "-3"},
      {"7 / 2.0", "3.5"},
      {"7 % 4", "3"},
      {"1e3", "1000.0"},
      {"0.5f", "0.5"},
      {"0x10", "16"},
      {"1 < 2 == 1", "1"},
      {"16 <= n <= 32", "0"},
      {"20 > n > 5", "1"},
      {"1 < 2 < n < 5", "0"},
      {"(20 > n) > 5", "0"},
      {"!n || n >= 10 && n != 3", "1"},
      {"min(3, n, 2)", "2"},
      {"max(1, 2.5)", "2.5"},
      {"ceil_div(n, 4)", "3"},
      {"ceil_div(-n, 4)", "-2"},
      {"round_up(n, 4)", "12"},
      {"floor(2.7)", "2"},
      {"pow(2, n)", "1024.0"},
      {"abs(-n)", "10"},
      {"if(n > 5, 1, 1 / 0)", "1"},
      {"0 && 1 / 0", "0"},
      {"argmin(i, 1, n, abs(50 - i * i))", "7"},
      {"n + argmin(n, -2, 3, n * n % 4 == 0)", "9"},
      {"9007199254740993 + 0", "9007199254740993"}};
  for (const auto& [text, expected] : cases) CHECK(value_text(text) == expected);
}

TEST_CASE("a faulty expression is explained") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"9223372036854775807 + 1", "overflows"},
      {"4294967296 * 4294967296", "overflows"},
      {"(-9223372036854775807 - 1) / -1", "overflows"},
      {"99999999999999999999", "fits in 64 bits"},
      {"1 / 0", "divided by zero"},
      {"1 % 0", "divided by zero"},
      {"sqrt(-1)", "no finite value"},
      {"1 +", "at the end"},
      {"(1", "expected ')'"},
      {"1 2", "at '2'"},
      {"", "a number or a name"},
      {"roundup(1, 2)", "did you mean 'round_up'"},
      {"pow(1)", "takes 2 arguments"},
      {"argmin(1, 1, 2, 3)", "starts with a name"},
      {"argmin(i, 2, 1, i)", "no such range"},
      {"argmin(i, 0, 1e9, i)", "no such range"},
      {"argmin(i, 1, 2, i + m)", "'m' has no value"},
      {"argmin(i, 1, 2, argmin(j, 1, i, j))", "cannot be nested"},
      {"m", "'m' has no value"},
      {"random(0, 1)", "only fill buffers"},
      {std::string(100000, '('), "at most 1000 operands"}};
  for (const auto& item : cases)
    check_has(error_of([&] { value_text(item.first); }), {item.second});
}

TEST_CASE("folding keeps unknown names, and its text parses back") {
  const std::string text =
      to_text(fold(parse_expression("a * (n / 4) - random(-1, 1e-9) + max(b)"), only_n));
  CHECK(text == "(((a * 2) - random(-1, 1e-09)) + b.max)");
  CHECK(to_text(parse_expression(text)) == text);
  CHECK(names_in(parse_expression(text)) == std::vector<std::string>{"a", "b.max"});
}

TEST_CASE("lists split outside parentheses, and near names are suggested") {
  CHECK(split_list("a, min(b,c),(1,2)") == std::vector<std::string>{"a", "min(b,c)", "(1,2)"});
  CHECK(suggestion("velocty", {"vel", "velocity"}) == "; did you mean 'velocity'?");
  CHECK(suggestion("qqqq", {"a", "b"}) == "; choose from a, b");
  CHECK(mentions("a WX+1", "WX"));
  CHECK_FALSE(mentions("WXY", "WX"));
}

TEST_CASE("quantities have three digits and a unit") {
  CHECK(format_seconds(0.0012345) == "1.23 ms");
  CHECK(format_seconds(0.99996) == "1.00 s");
  CHECK(format_bytes(1.5 * 0x1p30) == "1.50 GiB");
  CHECK(format_rate(161.4e9, "points") == "161 Gpoints/s");
}

}  // namespace
}  // namespace cldyno
