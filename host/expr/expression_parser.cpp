// The expression parser: precedence climbing over C's operators.
#include <array>
#include <cctype>
#include <charconv>

#include "expr/expression.hpp"
#include "expr/operations.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// This limit bounds the depth of every recursion over an expression, and is far above real use.
constexpr int max_operands = 1000;

struct Operator {
  std::string_view symbol;
  int precedence;
};

constexpr int ordering = 4;  // the precedence of < and its like

// Two-character symbols come before their prefixes.
constexpr std::array<Operator, 13> operators{{{"||", 1},
                                              {"&&", 2},
                                              {"==", 3},
                                              {"!=", 3},
                                              {"<=", 4},
                                              {">=", 4},
                                              {"<", 4},
                                              {">", 4},
                                              {"+", 5},
                                              {"-", 5},
                                              {"*", 6},
                                              {"/", 6},
                                              {"%", 6}}};

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Expression parse() {
    Expression result = binary(1);
    if (!rest().empty()) refuse("an operator");
    return result;
  }

 private:
  using Kind = Expression::Kind;

  static Expression literal(Number value) { return {Kind::number, value, {}, {}}; }

  static Expression call(std::string_view name, Expression left, Expression right) {
    Expression result{Kind::call, {}, std::string(name), {}};
    result.arguments.push_back(std::move(left));
    result.arguments.push_back(std::move(right));
    return result;
  }

  std::string_view rest() {
    position_ = std::min(text_.size(), text_.find_first_not_of(" \t\r\n", position_));
    return text_.substr(position_);
  }

  bool accept(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    position_ += symbol.size();
    return true;
  }

  [[noreturn]] void refuse(std::string_view expected) {
    const bool is_python =
        text_.find("**") != std::string_view::npos ||
        std::ranges::any_of(std::array{"and", "or", "not", "in"},
                            [&](const char* word) { return contains(words_of(text_), word); });
    fail(Exit::usage, "cannot read '{}': expected {} {}{}", text_, expected,
         rest().empty() ? "at the end" : fmt::format("at '{}'", rest()),
         is_python ? "; the operators are C's, so write &&, ||, ! and pow(a, b)" : "");
  }

  Expression binary(int lowest) {
    Expression left = operand();
    std::optional<Expression> middle;
    int middle_operands = 0;
    for (;;) {
      const auto* next = std::ranges::find_if(
          operators, [&](const Operator& op) { return rest().starts_with(op.symbol); });
      if (next == operators.end() || next->precedence < lowest) return left;
      position_ += next->symbol.size();
      const int before = operands_;
      Expression right = binary(next->precedence + 1);
      // C's meaning of 16 <= W <= 32 is never the one intended.
      if (middle && next->precedence == ordering) {
        left = call("&&", std::move(left), call(next->symbol, *middle, right));
        operands_ += middle_operands;
      } else {
        left = call(next->symbol, std::move(left), right);
      }
      middle = next->precedence == ordering ? std::optional(std::move(right)) : std::nullopt;
      middle_operands = operands_ - before;
    }
  }

  Expression operand() {
    if (++operands_ > max_operands) {
      fail(Exit::usage, "an expression may have at most {} operands; split it into variables",
           max_operands);
    }
    if (accept("-")) {
      const Expression negated = call("*", literal(-1), operand());
      return negated.arguments[1].kind == Kind::number ? fold(negated, {}) : negated;
    }
    if (accept("+")) return operand();
    if (accept("!")) return call("==", literal(0), operand());
    if (accept("(")) {
      auto items = list();
      if (items.size() == 1) return std::move(items.front());
      return {Kind::tuple, {}, {}, std::move(items)};
    }
    const auto first = static_cast<unsigned char>(rest().empty() ? ' ' : rest().front());
    if (std::isdigit(first) != 0 || first == '.') return literal(number());
    if (std::isalpha(first) == 0 && first != '_') refuse("a number or a name");
    const std::size_t start = position_;
    while (position_ < text_.size() && (is_word(text_[position_]) || text_[position_] == '.')) {
      ++position_;
    }
    const std::string name(text_.substr(start, position_ - start));
    return accept("(") ? function(name, list()) : Expression{Kind::name, {}, name, {}};
  }

  std::vector<Expression> list() {
    std::vector<Expression> items;
    do {
      items.push_back(binary(1));
    } while (accept(","));
    if (!accept(")")) refuse("')'");
    return items;
  }

  Number number() {
    const char* begin = rest().data();
    const char* end = text_.data() + text_.size();
    const bool hex = rest().starts_with("0x");
    std::int64_t integer = 0;
    double real = 0;
    const auto as_integer = std::from_chars(begin + (hex ? 2 : 0), end, integer, hex ? 16 : 10);
    const auto as_real = hex ? std::from_chars(begin + 2, end, real, std::chars_format::hex)
                             : std::from_chars(begin, end, real);
    const bool is_real = as_real.ptr > as_integer.ptr;
    const auto [stop, error] = is_real ? as_real : as_integer;
    if (error != std::errc()) refuse("a number that fits in 64 bits");
    position_ = static_cast<std::size_t>(stop - text_.data());
    if (is_real && stop != end && *stop == 'f') ++position_;  // as pasted from a kernel
    return is_real ? Number(real) : Number(integer);
  }

  static Expression function(const std::string& name, std::vector<Expression> arguments) {
    if (name == "min" || name == "max") {
      Expression result = std::move(arguments.front());
      if (arguments.size() == 1 && result.kind == Kind::name) result.name += "." + name;
      for (std::size_t i = 1; i < arguments.size(); ++i) {
        result = call(name, std::move(result), std::move(arguments[i]));
      }
      return result;
    }
    check_known(name, function_names(), "function");
    const Operation* operation = find_operation(name);
    const std::size_t special_arity = name == "argmin" ? 4 : name == "if" ? 3 : 2;
    const std::size_t arity = operation != nullptr ? operation->arity : special_arity;
    if (arguments.size() != arity) {
      fail(Exit::usage, "{}() takes {}, not {}", name, counted(arity, "argument"),
           arguments.size());
    }
    if (name == "argmin" && arguments.front().kind != Kind::name)
      fail(Exit::usage, "argmin() starts with a name, as in argmin(i, 1, 8, abs(n - i * i))");
    return {Kind::call, {}, name, std::move(arguments)};
  }

  std::string_view text_;
  std::size_t position_ = 0;
  int operands_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text) { return Parser(text).parse(); }

}  // namespace cldyno
