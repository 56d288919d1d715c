#include "base/guard.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace cldyno {
namespace {

// As floats or doubles these are ordinary numbers, which arithmetic changes. NaN would stay NaN.
void write_pattern(std::span<std::byte> zone, std::size_t seed) {
  for (std::size_t at = 0; at < zone.size(); at += 4) {
    const auto mixed = static_cast<std::uint32_t>((at / 4 + seed * 0x51ED27) * 0x9E3779B1);
    const std::uint32_t word = 0x40101010 | (mixed >> 8 & 0x7F7F7F);
    std::memcpy(&zone[at], &word, std::min<std::size_t>(4, zone.size() - at));
  }
}

std::optional<Overrun> changes_in(std::span<std::byte> zone, std::size_t seed, std::int64_t start) {
  std::vector<std::byte> pattern(zone.size());
  write_pattern(pattern, seed);
  if (zone.empty() || std::memcmp(zone.data(), pattern.data(), zone.size()) == 0) return {};
  const auto first = std::mismatch(zone.begin(), zone.end(), pattern.begin()).first;
  const auto last = std::mismatch(zone.rbegin(), zone.rend(), pattern.rbegin()).first;
  return Overrun{start + (first - zone.begin()), start + (zone.rend() - last) - 1};
}

}  // namespace

void Guards::fill() const {
  write_pattern(before, 2 * seed);
  write_pattern(after, 2 * seed + 1);
}

std::optional<Overrun> Guards::overrun(std::size_t buffer_bytes) const {
  const auto past = changes_in(after, 2 * seed + 1, static_cast<std::int64_t>(buffer_bytes));
  return past ? past : changes_in(before, 2 * seed, -std::ssize(before));
}

}  // namespace cldyno
