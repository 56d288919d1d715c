#include "expr/number.hpp"

#include <cmath>

#include "support/error.hpp"

namespace cldyno {

std::optional<std::int64_t> Number::whole() const {
  if (is_integer_) return integer_;
  if (real_ != std::trunc(real_) || std::abs(real_) >= 0x1p63) return std::nullopt;
  return static_cast<std::int64_t>(real_);
}

std::int64_t Number::real_as_integer() const {
  if (const auto value = whole()) return *value;
  fail(Exit::usage, "{} is not a whole number that fits in 64 bits", text());
}

std::string Number::text() const {
  if (is_integer_) return std::to_string(integer_);
  std::string text = fmt::format("{}", real_);
  if (text.find_first_of(".en") == std::string::npos) text += ".0";
  return text;
}

}  // namespace cldyno
