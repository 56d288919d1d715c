#include "simulator/banks.hpp"

#include <algorithm>
#include <array>

namespace cldyno {

BankPasses bank_passes(std::span<const LaneAddress> lanes, const Site& site, std::int64_t banks) {
  // Wide accesses are served a part of the warp at a time, and those over 16 bytes are split.
  const std::int64_t words_each = (site.bytes + bank_bytes - 1) / bank_bytes;
  const std::int64_t lanes_at_once = banks / std::min<std::int64_t>(words_each, 4);
  BankPasses passes;
  thread_local std::vector<std::uint64_t> words;
  while (!lanes.empty()) {
    words.clear();
    const std::int64_t part = lanes.front().lane / lanes_at_once;
    for (; !lanes.empty() && lanes.front().lane / lanes_at_once == part; lanes = lanes.subspan(1)) {
      for (std::int64_t word = 0; word < words_each; ++word)
        words.push_back(lanes.front().address / bank_bytes + static_cast<std::uint64_t>(word));
    }
    // Atomics on one word take turns, where loads share it.
    if (site.kind != AccessKind::atomic) {
      if (!std::ranges::is_sorted(words)) std::ranges::sort(words);
      words.erase(std::unique(words.begin(), words.end()), words.end());
    }
    std::array<std::int32_t, 64> load{};
    for (const std::uint64_t word : words) ++load.at(word % static_cast<std::uint64_t>(banks));
    const std::int64_t most = std::ranges::max(load);
    passes.all += most;
    passes.conflicts += most - (std::ssize(words) + banks - 1) / banks;
  }
  return passes;
}

}  // namespace cldyno
