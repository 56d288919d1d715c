#include "data/random.hpp"

#include <algorithm>

#include "support/vectorised.hpp"

namespace cldyno {
namespace {

// This is SplitMix64's finaliser.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// This is MurmurHash3's finaliser, with a key added half way. Its 32-bit products vectorise, unlike
// 64-bit ones.
CLDYNO_VECTORISED void coarse(std::uint64_t key, std::uint32_t first, std::span<double> values) {
  std::uint32_t counter = first + static_cast<std::uint32_t>(key);
  for (double& value : values) {
    std::uint32_t bits = counter++ * 0x9E3779B9;
    bits = (bits ^ (bits >> 16)) * 0x85EBCA6B + static_cast<std::uint32_t>(key >> 32);
    bits = (bits ^ (bits >> 13)) * 0xC2B2AE35;
    value = static_cast<std::int32_t>((bits ^ (bits >> 16)) >> 1) * 0x1p-31;
  }
}

}  // namespace

void uniform(std::uint64_t seed, std::int64_t first, bool fine, std::span<double> values) {
  auto position = static_cast<std::uint64_t>(first);
  const std::uint64_t key = mix(seed);
  if (fine) {
    for (double& value : values) {
      value = static_cast<double>(mix(key + position++ * 0x9E3779B97F4A7C15) >> 11) * 0x1p-53;
    }
    return;
  }
  // The key changes every 2^32 positions, so that the sequence does not repeat.
  const std::size_t before_wrap =
      std::min<std::size_t>(values.size(), (~position & 0xFFFFFFFF) + 1);
  coarse(mix(key + (position >> 32)), static_cast<std::uint32_t>(position),
         values.first(before_wrap));
  if (before_wrap < values.size())
    coarse(mix(key + (position >> 32) + 1), 0, values.subspan(before_wrap));
}

}  // namespace cldyno
