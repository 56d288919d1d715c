#include "simulator/machine/lockstep.hpp"

#include <algorithm>

namespace cldyno {

// This bounds the memory. The start of a longer path stands for all of it.
constexpr std::size_t most_per_group = 1 << 22;

Lockstep::Lockstep(const std::vector<CountedBlock>& blocks, std::size_t items, std::size_t warp)
    : idle(blocks.size()),
      blocks_(blocks),
      paths_(items),
      warp_(warp),
      most_per_item_(most_per_group / items) {}

void Lockstep::end_group() {
  for (std::size_t first = 0; first < paths_.size(); first += warp_)
    replay(std::span(paths_).subspan(first, std::min(warp_, paths_.size() - first)));
  for (Path& path : paths_) path.clear();
}

void Lockstep::replay(std::span<const Path> lanes) {
  std::vector<std::size_t> done(lanes.size());
  // All waiting is blamed on the last block that the whole warp ran, until the warp is whole again.
  std::size_t parted_at = 0;
  for (;;) {
    const CountedBlock* next = nullptr;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      if (done[lane] == most_per_item_) return;
      if (done[lane] == lanes[lane].size()) continue;
      const CountedBlock& wanted = blocks_[lanes[lane][done[lane]]];
      if (next == nullptr || wanted.rank < next->rank) next = &wanted;
    }
    if (next == nullptr) return;
    std::size_t active = 0;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      if (done[lane] == lanes[lane].size() || &blocks_[lanes[lane][done[lane]]] != next) continue;
      ++done[lane];
      ++active;
    }
    if (active == lanes.size()) parted_at = static_cast<std::size_t>(next - blocks_.data());
    warp_instructions += next->instructions;
    instructions += next->instructions * static_cast<double>(active);
    idle[parted_at] += next->instructions * static_cast<double>(lanes.size() - active);
  }
}

}  // namespace cldyno
