#include "support/units.hpp"

#include <cmath>
#include <vector>

#include "support/format.hpp"

namespace cldyno {
namespace {

std::string scaled(double value, double base, const std::vector<std::string_view>& units) {
  std::size_t unit = 0;
  for (; std::abs(value) >= base - 0.5 && unit + 1 < units.size(); ++unit) value /= base;
  return fmt::format("{} {}", format_figure(value), units[unit]);
}

}  // namespace

std::string format_figure(double value) {
  const double size = std::abs(value);
  if (size >= 1e6 || (size < 1e-3 && size != 0)) return fmt::format("{:.2e}", value);
  int decimals = 0;
  for (double limit = 99.95; size < limit && size != 0; limit /= 10) ++decimals;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string format_seconds(double seconds) {
  return scaled(seconds * 1e9, 1000, {"ns", "us", "ms", "s"});
}

std::string format_bytes(double bytes) {
  if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
  return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
}

std::string format_rate(double per_second, std::string_view unit) {
  return fmt::format("{}{}/s", scaled(per_second, 1000, {"", "k", "M", "G", "T", "P"}), unit);
}

}  // namespace cldyno
