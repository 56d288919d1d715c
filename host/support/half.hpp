// OpenCL's half: IEEE 754's 16-bit floats.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace cldyno {

class Half {
 public:
  static constexpr double max = 65504;

  Half() = default;
  // Rounds to the nearest, ties to even.
  explicit Half(double value) {
    const double size = std::abs(value);
    int bits = std::isnan(value) ? 0x7E00 : 0x7C00;
    if (size < 65520) {
      const int exponent = std::max(std::ilogb(size), -14);
      bits = (exponent + 14) * 1024 +
             static_cast<int>(std::nearbyint(std::scalbn(size, 10 - exponent)));
    }
    bits_ = static_cast<std::uint16_t>(bits | (std::signbit(value) ? 0x8000 : 0));
  }

  explicit operator double() const {
    const int exponent = bits_ >> 10 & 31;
    const int fraction = bits_ & 1023;
    double size =
        std::scalbn(exponent == 0 ? fraction : 1024 + fraction, std::max(exponent, 1) - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
    return (bits_ & 0x8000) != 0 ? -size : size;
  }
  explicit operator long double() const { return static_cast<double>(*this); }

 private:
  std::uint16_t bits_;
};

}  // namespace cldyno
