// A value that a user wrote, on the command line or in a file. This is the one place that decides
// what kind of value a piece of text is. To add a kind, add it to Value::Form.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expr/expression.hpp"

namespace cldyno {

// These words fill a buffer, as in `a=zeros`.
enum class Generator { zeros, iota, random };

// A value is parsed when it is made, and never changes, so copies are cheap. It keeps its spelling,
// which result ids and macros need, and its origin, which messages cite.
class Value {
 public:
  // A default value is empty, which means "not given".
  Value();
  // Text that is no valid expression is not an error yet, since a macro may be any text.
  // The origin is "file:line", or the option that gave the value.
  Value(const std::string& text, std::string origin);
  Value(const Expression& expression, std::string origin);
  Value(Number number, std::string origin);
  static Value of_file(const std::string& path, std::string origin);

  explicit operator bool() const { return !spelling().empty(); }
  [[nodiscard]] const std::string& spelling() const;
  [[nodiscard]] const std::string& origin() const { return origin_; }
  [[nodiscard]] Value with_origin(std::string origin) const;

  // Each of these returns null, or nothing, for a value of another kind.
  [[nodiscard]] const std::string* file() const;           // the path of @FILE
  [[nodiscard]] std::optional<Value> local_count() const;  // the count of local:COUNT
  [[nodiscard]] std::optional<Value> count() const;        // the count of FILL:COUNT
  [[nodiscard]] std::optional<Generator> generator() const;
  [[nodiscard]] const std::string* name() const;  // of an expression that is one name
  [[nodiscard]] std::optional<Number> literal() const;
  // Expressions cannot hold a number from 2^63 to 2^64 - 1, but a ulong argument can.
  [[nodiscard]] std::optional<std::uint64_t> large_unsigned() const;
  [[nodiscard]] const Expression* valid_expression() const;

  [[nodiscard]] bool is_null() const { return spelling() == "null"; }
  // Returns the buffer and the offset of alias:BUFFER+OFFSET. The offset may be empty.
  [[nodiscard]] std::optional<std::pair<std::string, Value>> alias() const;
  [[nodiscard]] const std::string* sampler() const;  // the modes of sampler:MODES
  // Returns the items of {NAME=VALUE,...}. The name of an item that has none is empty.
  [[nodiscard]] std::optional<std::vector<std::pair<std::string, Value>>> braced() const;

  // Returns the values of a range such as 1..64, 0..64:8 or 1..64:x2, and any other value alone.
  [[nodiscard]] std::vector<Value> range() const;
  // Returns the FILL of FILL:COUNT, and any other value as it is.
  [[nodiscard]] Value without_count() const;
  // Returns this value as a file, for the places where the @ is optional.
  [[nodiscard]] Value as_file() const;

  // Whether the value is meant to be computed, even if it is malformed. `zeros` is not.
  [[nodiscard]] bool is_formula() const;
  // Throws an Error that cites the origin, unless the value is a valid expression.
  [[nodiscard]] const Expression& expression() const;
  // Returns the names that a formula uses, and none for another kind of value.
  [[nodiscard]] std::vector<std::string> names() const;
  // Whether the word stands anywhere in the value, which may be macro text.
  [[nodiscard]] bool mentions(std::string_view word) const;

 private:
  struct Form;
  Value(std::shared_ptr<const Form> form, std::string origin);

  std::shared_ptr<const Form> form_;
  std::string origin_;
};

using Bindings = std::map<std::string, Value>;

bool any_mentions(const std::vector<Value>& values, std::string_view word);
std::vector<std::string> spellings_of(const std::vector<Value>& values);
std::vector<Value> values_of(const Bindings& bindings);
std::vector<Value> as_values(const std::vector<std::int64_t>& numbers, const std::string& origin);

}  // namespace cldyno
