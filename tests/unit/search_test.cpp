// Search spaces, the guided search, and JSON that is read back.
#include "features/tune/search.hpp"
#include <cmath>
#include <set>
#include "cli/option_values.hpp"
#include "expr/scope.hpp"
#include "features/tune/enumeration.hpp"
#include "helpers/scratch.hpp"
#include "report/json/json.hpp"
#include "source/source_text.hpp"

namespace cldyno {
namespace {

// A valley across four parameters, with a cliff, and a region where nothing runs.
double landscape(const Point& at) {
  if (at[0] + at[1] > 10) return HUGE_VAL;
  const double valley =
      std::pow(at[0] + at[1] - 7, 2) + std::pow(at[0] - 5, 2) / 2 + std::pow(at[2] - 1, 2);
  return (1 + 0.1 * valley) * (at[3] == 2 ? 1 : 1.3) * (at[2] > 3 ? 4 : 1);
}

std::vector<std::size_t> order_of_search(std::uint64_t seed, std::size_t batch, std::size_t count,
                                         double& best) {
  const Points points =
      enumerate_points({{"a", 10, {}}, {"b", 6, {}}, {"c", 5, {}}, {"d", 4, {}}}, {});
  GuidedSearch search(points, seed);
  std::vector<std::size_t> order;
  best = HUGE_VAL;
  while (order.size() < count) {
    for (const std::size_t point : search.ask(batch)) {
      search.tell(point, landscape(points[point]));
      best = std::min(best, landscape(points[point]));
      order.push_back(point);
    }
  }
  return order;
}

TEST_CASE("the one best of 1200 points is found in 64 trials, also in batches") {
  for (const std::size_t batch : {1U, 8U}) {
    int found = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      double best = 0;
      order_of_search(seed, batch, 64, best);
      found += static_cast<int>(best == 1);
    }
    CHECK(found >= 34);  // chance would give 2
  }
}

TEST_CASE("a seed decides the order, which starts with the default and repeats nothing") {
  double best = 0;
  const auto order = order_of_search(1, 50, 1200, best);
  CHECK(order.front() == 0);
  CHECK(std::set(order.begin(), order.end()).size() == 1200);
  CHECK(order_of_search(1, 4, 24, best) == order_of_search(1, 4, 24, best));
  CHECK(order_of_search(1, 4, 24, best) != order_of_search(2, 4, 24, best));
}

TEST_CASE("enumeration finds exactly the combinations that the expressions allow") {
  std::vector<NumberAxis> axes{{"a", 12, {}}, {"b", 7, {}}, {"c", 9, {}}};
  for (NumberAxis& axis : axes) {
    for (std::int64_t value = 0; value < axis.length; ++value) axis.values.emplace_back(value - 1);
  }
  for (const char* text : {"a % c == 0", "b == 0 || a / b > 1", "c > 0 && (a * b) % c < 2",
                           "(b > 2 && a < c) || max(a, c) == 4", "a * 0.5 >= c", "!(a < b)", "1"}) {
    INFO(std::string(text));
    const Value condition(text, "");
    const Points points =
        enumerate_points(axes, {condition.expression(), Value("a != c", "").expression()});
    for (int code = 0; code < 12 * 7 * 9; ++code) {
      const Point point{code / 63, code / 9 % 7, code % 9};
      Scope scope;
      for (std::size_t i = 0; i < axes.size(); ++i)
        scope.define(axes[i].name, [&, i](Scope&) { return Number(point[i] - 1); });
      bool allowed = false;
      try {
        allowed = scope.evaluate(condition).real() != 0 && point[0] != point[2];
      } catch (const Error&) {
        // A division by zero rules the point out.
      }
      CHECK(points.find(point).has_value() == allowed);
    }
  }
}

TEST_CASE("comments and white space do not count in a source's tokens, and all else does") {
  const std::string source = "#define F(x) x\nint f(int a) { return a - -F(1) + \"a b\"[0]; }";
  CHECK(as_tokens("// One.\n#define F(x)  x /* two */\n\nint f( int a ){\n\treturn a- -F(1)+\"a "
                  "b\"[0];\n}\n") == as_tokens(source));
  for (const auto& [from, to] : {std::pair("F(x)", "F (x)"),
                                 {"- -", "--"},
                                 {"a b", "a  b"},
                                 {"x\n", "x "},
                                 {"int a", "inta"}})
    CHECK(as_tokens(replaced(source, from, to)) != as_tokens(source));
}

TEST_CASE("budgets are in time or in trials") {
  CHECK(parse_budget("1.5min").seconds == 90);
  CHECK(parse_budget("20").seconds == 20);
  CHECK(parse_budget("20trials").trials == 20);
  CHECK(std::isinf(parse_budget("20 trials").seconds));
  for (const char* text : {"0", "-1", "nan", "0.5trials", "3 days"})
    check_has(error_of([&] { parse_budget(text); }), {"--budget"});
}

TEST_CASE("a report that is read back is written the same") {
  Report report;
  report.phases = {{"build", 1.5, 0}, {"start-up", 2}};
  report.searches.emplace_back().winner = 1;
  report.results.resize(2);
  report.results[0].status = Status::timed_out;
  Result& result = report.results[1];
  result.variables = {{"n", 3}, {"h", 0.5}};
  result.params = {{"T", "float"}, {"W", "4"}};
  result.outputs = {{"a", 1, 2, 3}};
  result.error_summaries.emplace_back().first_mismatch.emplace().position = {1, 2};
  result.measurement.emplace().samples = {0.25};
  const std::string text = render_json(report);
  const Report back = parse_report(text);
  CHECK(render_json(back) == text);
  CHECK(back.results[1].params == result.params);
  CHECK_FALSE(back.results[0].measurement.has_value());
  check_has(error_of([&] { parse_report(replaced(text, "\"schema\": 1", "\"schema\": 2")); }),
            {"newer"});
  check_has(error_of([&] { parse_report(text.substr(0, 100)); }), {"not JSON"});
}

}  // namespace
}  // namespace cldyno
