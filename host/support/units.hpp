// Quantities as people read them, to three significant digits.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cldyno {

std::string format_figure(double value);
std::string format_seconds(double seconds);
// Formats a size in powers of 1024, such as "1.50 MiB".
std::string format_bytes(double bytes);
inline std::string format_bytes(std::int64_t bytes) {
  return format_bytes(static_cast<double>(bytes));
}
// Formats a rate in powers of 1000: format_rate(2e9, "B") is "2.00 GB/s".
std::string format_rate(double per_second, std::string_view unit);

}  // namespace cldyno
