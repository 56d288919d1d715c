// Branch divergence. Work-items run one after another on the host, so their paths through the basic
// blocks are recorded, and then replayed a warp at a time.
#pragma once

#include "simulator/machine/group_tracer.hpp"

namespace cldyno {

class Lockstep final : public PathObserver {
 public:
  Lockstep(const std::vector<CountedBlock>& blocks, std::size_t items, std::size_t warp);

  void add(std::size_t item, std::uint32_t counter) override {
    if (paths_[item].size() < most_per_item_ && blocks_[counter].rank)
      paths_[item].push_back(counter);
  }
  // Replays the work-group that has just run, and adds it to the counts below.
  void end_group();

  double instructions = 0;       // of work-items
  double warp_instructions = 0;  // that their warps issue
  std::vector<double> idle;      // instructions, by the block at whose end the work-items parted

 private:
  using Path = std::vector<std::uint32_t>;
  void replay(std::span<const Path> lanes);

  const std::vector<CountedBlock>& blocks_;
  std::vector<Path> paths_;
  std::size_t warp_, most_per_item_;
};

}  // namespace cldyno
