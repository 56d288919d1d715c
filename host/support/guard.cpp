#include "support/guard.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace cldyno {
namespace {

// The pattern repeats, so that checking a guard zone costs little more than reading it.
using Pattern = std::array<std::byte, 4096>;

// Read as floats or doubles, the pattern is ordinary numbers, which arithmetic changes. A NaN would
// stay NaN and hide the write.
Pattern pattern_of(std::size_t seed) {
  Pattern pattern;
  for (std::size_t at = 0; at < pattern.size(); at += 4) {
    const auto mixed = static_cast<std::uint32_t>((at / 4 + seed * 0x51ED27) * 0x9E3779B1);
    const std::uint32_t word = 0x40101010 | (mixed >> 8 & 0x7F7F7F);
    std::memcpy(&pattern[at], &word, sizeof word);
  }
  return pattern;
}

void write_pattern(std::span<std::byte> zone, std::size_t seed) {
  const Pattern pattern = pattern_of(seed);
  for (std::size_t at = 0; at < zone.size(); at += pattern.size())
    std::memcpy(&zone[at], pattern.data(), std::min(pattern.size(), zone.size() - at));
}

std::optional<Overrun> changes_in(std::span<std::byte> zone, std::size_t seed, std::int64_t start) {
  const Pattern pattern = pattern_of(seed);
  std::optional<Overrun> changes;
  for (std::size_t at = 0; at < zone.size(); at += pattern.size()) {
    const std::size_t size = std::min(pattern.size(), zone.size() - at);
    if (std::memcmp(&zone[at], pattern.data(), size) == 0) continue;
    for (std::size_t i = 0; i < size; ++i) {
      const std::int64_t offset = start + static_cast<std::int64_t>(at + i);
      if (zone[at + i] != pattern[i]) changes = Overrun{changes ? changes->first : offset, offset};
    }
  }
  return changes;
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
