// A value of the expression language: a 64-bit integer or a double.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>

namespace cldyno {

class Number {
 public:
  Number() = default;
  template <std::integral T>
  Number(T value) : integer_(static_cast<std::int64_t>(value)) {}
  Number(double value) : is_integer_(false), real_(value) {}

  [[nodiscard]] bool is_integer() const { return is_integer_; }
  [[nodiscard]] double real() const { return is_integer_ ? static_cast<double>(integer_) : real_; }
  // Returns the value as an integer if it is a whole number, so that 1e8 can be a size.
  [[nodiscard]] std::optional<std::int64_t> whole() const;
  // Returns the value as an integer, and throws unless it is a whole number that fits in 64 bits.
  [[nodiscard]] std::int64_t integer() const { return is_integer_ ? integer_ : real_as_integer(); }
  // Returns text that parses back to the same value and kind.
  [[nodiscard]] std::string text() const;

  bool operator==(const Number&) const = default;

 private:
  [[nodiscard]] std::int64_t real_as_integer() const;

  bool is_integer_ = true;
  std::int64_t integer_ = 0;
  double real_ = 0;
};

}  // namespace cldyno
