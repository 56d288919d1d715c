#include "features/tune/enumeration.hpp"

#include <array>
#include <atomic>
#include <mutex>

#include "expr/operations.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr std::int64_t most_points = 20'000'000;
// This many tests take one core about a minute.
constexpr std::int64_t most_tests = 4'000'000'000;

// Orders the axes so that conditions can be tested early. Each turn completes the condition that
// adds the fewest combinations.
std::vector<const NumberAxis*> nesting_order(const std::vector<NumberAxis>& axes,
                                             const std::vector<Expression>& conditions) {
  std::vector<const NumberAxis*> order;
  for (bool grew = true; grew;) {
    std::vector<const NumberAxis*> cheapest;
    double fewest = 0;
    for (const Expression& condition : conditions) {
      std::vector<const NumberAxis*> missing;
      double added = 1;
      for (const std::string& name : names_in(condition)) {
        if (contains(order, find_named(axes, name))) continue;
        added *= missing.emplace_back(find_named(axes, name))->length;
      }
      if (missing.empty() || (!cheapest.empty() && added >= fewest)) continue;
      cheapest = missing;
      fewest = added;
    }
    append(order, cheapest);
    grew = !cheapest.empty();
  }
  for (const NumberAxis& axis : axes) {
    if (!contains(order, &axis)) order.push_back(&axis);
  }
  return order;
}

// A Clause is a part of a condition. Its result stands until the innermost axis in it moves on.
struct Clause {
  enum class Kind { constant, axis, choice, both, either, division, operation };

  Kind kind = Kind::constant;
  std::size_t level = 0;  // of that axis
  const Operation* operation = nullptr;
  std::vector<Clause> arguments;
  std::int64_t computed_at = -1;
  bool has_value = true;
  Number value;
};

Clause clause_of(const Expression& expression, const std::vector<const NumberAxis*>& order) {
  Clause clause;
  clause.value = expression.number;
  if (expression.kind == Expression::Kind::number) return clause;
  if (expression.kind == Expression::Kind::name) {
    clause.kind = Clause::Kind::axis;
    while (order[clause.level]->name != expression.name) ++clause.level;
    return clause;
  }
  for (const Expression& argument : expression.arguments)
    clause.level =
        std::max(clause.level, clause.arguments.emplace_back(clause_of(argument, order)).level);
  clause.operation = find_operation(expression.name);
  clause.kind = Clause::Kind::operation;
  if (expression.is_call("if")) clause.kind = Clause::Kind::choice;
  if (expression.is_call("&&")) clause.kind = Clause::Kind::both;
  if (expression.is_call("||")) clause.kind = Clause::Kind::either;
  if (expression.is_call("/") || expression.is_call("%")) clause.kind = Clause::Kind::division;
  return clause;
}

struct Counts {
  std::atomic<std::int64_t> points, tests;
};

// Runs nested loops over the axes. Each thread has its own copy.
class NestedLoops {
 public:
  NestedLoops(const std::vector<NumberAxis>& axes, const std::vector<Expression>& conditions,
              Counts& counts)
      : counts_(&counts) {
    const auto order = nesting_order(axes, conditions);
    for (const NumberAxis* axis : order) {
      Level& level = levels_.emplace_back(Level{axis});
      for (const NumberAxis* later = axis + 1; later != axes.data() + axes.size(); ++later)
        level.stride *= static_cast<std::uint64_t>(later->length);
    }
    for (const Expression& condition : conditions) {
      const Clause clause = clause_of(condition, order);
      levels_[clause.level].conditions.push_back(clause);
    }
  }

  [[nodiscard]] int outer_length() const { return levels_.front().axis->length; }

  // Adds the combinations that follow from one value of the axis at `depth`.
  void visit(std::size_t depth, int index, std::uint64_t code) {
    Level& level = levels_[depth];
    level.index = static_cast<std::size_t>(index);
    level.moved_at = ++tests_;
    if (tests_ % batch == 0) count(counts_->tests, most_tests, too_many_tests);
    for (Clause& condition : level.conditions) {
      if (!compute(condition) || condition.value.real() == 0) return;
    }
    code += level.stride * level.index;
    if (depth + 1 < levels_.size()) {
      for (int next = 0; next < levels_[depth + 1].axis->length; ++next)
        visit(depth + 1, next, code);
      return;
    }
    codes.push_back(code);
    if (std::ssize(codes) % batch == 0) count(counts_->points, most_points, too_many_points);
  }

  std::vector<std::uint64_t> codes;

 private:
  struct Level {
    const NumberAxis* axis;
    std::uint64_t stride = 1;
    std::vector<Clause> conditions{};
    std::size_t index = 0;
    std::int64_t moved_at = 0;
  };

  static constexpr std::int64_t batch = 1024;
  static constexpr const char* too_many_points =
      "valid configurations; give fewer values, or narrow it with --require";
  static constexpr const char* too_many_tests =
      "combinations to test; give fewer values, or conditions that each name fewer parameters";

  static void count(std::atomic<std::int64_t>& total, std::int64_t most, const char* what) {
    if (total.fetch_add(batch) + batch > most)
      fail(Exit::usage, "the space has over {} {}", most, what);
  }

  // Returns whether the clause has a value.
  bool compute(Clause& clause) {
    if (clause.kind == Clause::Kind::constant) return true;
    const Level& level = levels_[clause.level];
    if (clause.kind == Clause::Kind::axis) {
      clause.value = level.axis->values[level.index];
    } else if (clause.computed_at != level.moved_at) {
      clause.computed_at = level.moved_at;
      clause.has_value = compute_call(clause);
    }
    return clause.has_value;
  }

  // As in fold(), the side that is not taken is not evaluated.
  bool compute_call(Clause& clause) {
    if (!compute(clause.arguments.front())) return false;
    const Number first = clause.arguments.front().value;
    const bool truth = first.real() != 0;
    if (clause.kind == (truth ? Clause::Kind::either : Clause::Kind::both)) {
      clause.value = truth;
      return true;
    }
    Clause& last = clause.kind == Clause::Kind::choice && truth ? clause.arguments[1]
                                                                : clause.arguments.back();
    if (!compute(last)) return false;
    if (clause.kind == Clause::Kind::choice) {
      clause.value = last.value;
      return true;
    }
    // This error is too common to pay for an exception.
    if (clause.kind == Clause::Kind::division && last.value == Number(0) && first.is_integer())
      return false;
    try {
      const Operation& operation = *clause.operation;
      clause.value =
          first.is_integer() && last.value.is_integer() && operation.on_integers != nullptr
              ? Number(operation.on_integers(first.integer(), last.value.integer()))
              : operation.apply(std::array{first, last.value});
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  std::vector<Level> levels_;
  Counts* counts_;
  std::int64_t tests_ = 0;
};

}  // namespace

Points enumerate_points(const std::vector<NumberAxis>& axes,
                        const std::vector<Expression>& conditions) {
  Counts counts;
  const NestedLoops blank(axes, conditions, counts);
  std::vector<std::uint64_t> codes;
  std::mutex mutex;
  parallel_for(blank.outer_length(), blank.outer_length() / 64 + 1,
               [&](std::int64_t begin, std::int64_t end) {
                 NestedLoops loops = blank;
                 for (std::int64_t index = begin; index < end; ++index)
                   loops.visit(0, static_cast<int>(index), 0);
                 const std::lock_guard lock(mutex);
                 append(codes, loops.codes);
               });
  return {transformed(axes, &NumberAxis::length), std::move(codes)};
}

}  // namespace cldyno
