#include "expr/value.hpp"

#include <charconv>
#include <variant>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

struct Value::Form {
  using Part = std::shared_ptr<const Form>;

  struct File {
    std::string path;
  };
  struct Local {
    Part count;
  };
  struct Sized {
    Part fill, count;
  };
  struct Alias {
    std::string buffer;
    Part offset;
  };
  struct Sampler {
    std::string modes;
  };
  struct Braced {};
  struct Unsigned {
    std::uint64_t number;
  };
  struct Malformed {
    std::string problem;
  };

  template <class Kind>
  static Part of(const std::string& text, Kind kind) {
    return std::make_shared<Form>(Form{text, std::move(kind)});
  }

  static Part expression_of(const std::string& text) {
    try {
      return of(text, parse_expression(text));
    } catch (const Error& error) {
      return of(text, Malformed{error.what()});
    }
  }

  static std::optional<std::uint64_t> unsigned_of(const std::string& text) {
    const bool hex = text.starts_with("0x");
    const char* end = text.data() + text.size();
    std::uint64_t number = 0;
    const auto read = std::from_chars(text.data() + (hex ? 2 : 0), end, number, hex ? 16 : 10);
    if (read.ec != std::errc() || read.ptr != end || number >> 63 == 0) return std::nullopt;
    return number;
  }

  static Part parse(const std::string& text) {
    if (text.empty()) return empty();
    if (text.starts_with('@')) return of(text, File{text.substr(1)});
    if (text.starts_with('{') && text.ends_with('}')) return of(text, Braced{});
    if (const auto close = text.rfind("}:"); text.starts_with('{') && close != std::string::npos)
      return of(text,
                Sized{parse(text.substr(0, close + 1)), expression_of(text.substr(close + 2))});
    if (text.starts_with("sampler:")) return of(text, Sampler{text.substr(8)});
    if (text.starts_with("alias:")) {
      const auto plus = text.find('+');
      return of(text,
                Alias{trimmed(text.substr(0, plus).substr(6)),
                      plus == std::string::npos ? empty() : expression_of(text.substr(plus + 1))});
    }
    if (const auto colon = text.find(':'); colon != std::string::npos) {
      const Part count = expression_of(text.substr(colon + 1));
      if (text.starts_with("local:")) return of(text, Local{count});
      return of(text, Sized{expression_of(trimmed(text.substr(0, colon))), count});
    }
    if (const auto number = unsigned_of(text)) return of(text, Unsigned{*number});
    return expression_of(text);
  }

  static const Part& empty() {
    static const Part form = of({}, Malformed{"the value is empty; give one"});
    return form;
  }

  template <class Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&content);
  }

  std::string spelling;
  std::variant<Expression, File, Local, Sized, Alias, Sampler, Braced, Unsigned, Malformed> content;
};

Value::Value(std::shared_ptr<const Form> form, std::string origin)
    : form_(std::move(form)), origin_(std::move(origin)) {}

Value::Value() : form_(Form::empty()) {}

Value::Value(const std::string& text, std::string origin)
    : Value(Form::parse(text), std::move(origin)) {}

Value::Value(const Expression& expression, std::string origin)
    : Value(Form::of(to_text(expression), expression), std::move(origin)) {}

Value::Value(Number number, std::string origin)
    : Value(Expression{Expression::Kind::number, number, {}, {}}, std::move(origin)) {}

Value Value::of_file(const std::string& path, std::string origin) {
  return {Form::of("@" + path, Form::File{path}), std::move(origin)};
}

const std::string& Value::spelling() const { return form_->spelling; }

Value Value::with_origin(std::string origin) const { return {form_, std::move(origin)}; }

const std::string* Value::file() const {
  const auto* file = form_->as<Form::File>();
  return file != nullptr ? &file->path : nullptr;
}

std::optional<Value> Value::local_count() const {
  const auto* local = form_->as<Form::Local>();
  return local != nullptr ? std::optional(Value(local->count, origin_)) : std::nullopt;
}

std::optional<Value> Value::count() const {
  const auto* sized = form_->as<Form::Sized>();
  return sized != nullptr ? std::optional(Value(sized->count, origin_)) : std::nullopt;
}

std::optional<Generator> Value::generator() const {
  if (spelling() == "zeros") return Generator::zeros;
  if (spelling() == "iota") return Generator::iota;
  if (spelling() == "random") return Generator::random;
  return std::nullopt;
}

const Expression* Value::valid_expression() const { return form_->as<Expression>(); }

const std::string* Value::name() const {
  const Expression* tree = valid_expression();
  return tree != nullptr && tree->kind == Expression::Kind::name ? &tree->name : nullptr;
}

std::optional<Number> Value::literal() const {
  const Expression* tree = valid_expression();
  if (tree == nullptr || tree->kind != Expression::Kind::number) return std::nullopt;
  return tree->number;
}

std::optional<std::uint64_t> Value::large_unsigned() const {
  const auto* large = form_->as<Form::Unsigned>();
  return large != nullptr ? std::optional(large->number) : std::nullopt;
}

std::optional<std::pair<std::string, Value>> Value::alias() const {
  const auto* alias = form_->as<Form::Alias>();
  if (alias == nullptr) return std::nullopt;
  return std::pair(alias->buffer, Value(alias->offset, origin_));
}

const std::string* Value::sampler() const {
  const auto* sampler = form_->as<Form::Sampler>();
  return sampler != nullptr ? &sampler->modes : nullptr;
}

std::optional<std::vector<std::pair<std::string, Value>>> Value::braced() const {
  if (form_->as<Form::Braced>() == nullptr) return std::nullopt;
  std::vector<std::pair<std::string, Value>> items;
  for (const std::string& item : split_list(spelling().substr(1, spelling().size() - 2))) {
    const auto equals = item.find_first_of("={(<>!");
    const bool named =
        equals != std::string::npos && item[equals] == '=' && item[equals + 1] != '=';
    // C writes a dot before the name.
    const std::size_t start = item.starts_with('.') ? 1 : 0;
    if (!item.empty())
      items.emplace_back(named ? trimmed(item.substr(start, equals - start)) : "",
                         Value(trimmed(item.substr(named ? equals + 1 : 0)), origin_));
  }
  return items;
}

std::vector<Value> Value::range() const {
  constexpr std::size_t longest = 200000;
  const std::string_view text = spelling();
  const auto dots = text.find("..");
  if (dots == std::string::npos) return {*this};
  const auto colon = std::min(text.find(':', dots), text.size());
  const auto first = whole_number(text.substr(0, dots));
  const auto last = whole_number(text.substr(dots + 2, colon - dots - 2));
  if (!first || !last) return {*this};
  const bool multiplies = text.substr(colon).starts_with(":x");
  const std::int64_t step =
      colon == text.size() ? 1
                           : whole_number(text.substr(colon + (multiplies ? 2 : 1))).value_or(0);
  if (*first > *last || step < 1 || (multiplies && (step < 2 || *first < 1)))
    fail(Exit::usage,
         "the range {} is malformed, or does not rise to its end; write one such as 1..64, 0..64:8 "
         "or 1..64:x2",
         text);
  std::vector<Value> values;
  for (std::int64_t value = *first; value <= *last;) {
    if (values.size() == longest)
      fail(Exit::usage, "the range {} has over {} values; give it a larger step", text, longest);
    values.emplace_back(Number(value), origin_);
    if (multiplies ? __builtin_mul_overflow(value, step, &value)
                   : __builtin_add_overflow(value, step, &value))
      break;
  }
  return values;
}

Value Value::without_count() const {
  const auto* sized = form_->as<Form::Sized>();
  return sized != nullptr ? Value(sized->fill, origin_) : *this;
}

Value Value::as_file() const { return file() != nullptr ? *this : of_file(spelling(), origin_); }

bool Value::is_formula() const {
  if (valid_expression() != nullptr) return generator() != Generator::zeros && !is_null();
  return form_->as<Form::Malformed>() != nullptr && !spelling().empty();
}

const Expression& Value::expression() const {
  if (const Expression* tree = valid_expression()) return *tree;
  if (const auto* malformed = form_->as<Form::Malformed>())
    fail_at(origin_, "{}", malformed->problem);
  fail_at(origin_, "cannot read '{}': expected {}", spelling(),
          large_unsigned() ? "a number that fits in 64 bits with its sign"
                           : "a number or an expression");
}

std::vector<std::string> Value::names() const {
  return is_formula() ? names_in(expression()) : std::vector<std::string>();
}

bool Value::mentions(std::string_view word) const { return cldyno::mentions(spelling(), word); }

bool any_mentions(const std::vector<Value>& values, std::string_view word) {
  return std::ranges::any_of(values, [&](const Value& value) { return value.mentions(word); });
}

std::vector<std::string> spellings_of(const std::vector<Value>& values) {
  return transformed(values, &Value::spelling);
}

std::vector<Value> values_of(const Bindings& bindings) {
  return transformed(bindings, &Bindings::value_type::second);
}

std::vector<Value> as_values(const std::vector<std::int64_t>& numbers, const std::string& origin) {
  return transformed(numbers, [&](Number number) { return Value(number, origin); });
}

}  // namespace cldyno
