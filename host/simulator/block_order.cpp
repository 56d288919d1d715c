#include "simulator/block_order.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace cldyno {
namespace {

// Returns the indices of the blocks that a block's last instruction can branch to.
std::vector<std::size_t> successors_of(const std::vector<BasicBlock>& blocks, std::size_t block) {
  std::vector<std::size_t> successors;
  for (const std::string& value : blocks[block].instructions.back().values) {
    const auto found = std::ranges::find(blocks, value.substr(1), &BasicBlock::label);
    if (found != blocks.end())
      successors.push_back(static_cast<std::size_t>(found - blocks.begin()));
  }
  return successors;
}

class FlowGraph {
 public:
  explicit FlowGraph(const std::vector<BasicBlock>& blocks)
      : finished(blocks.size()),
        blocks_(blocks),
        predecessors_(blocks.size()),
        seen_(blocks.size()) {
    visit(0);
  }

  // Returns how many loops each block is in.
  [[nodiscard]] std::vector<int> depths() const {
    std::vector<int> depth(blocks_.size());
    for (const auto& [header, latches] : latches_) {
      std::set<std::size_t> body{header};
      for (auto open = latches; !open.empty();) {
        const std::size_t block = open.back();
        open.pop_back();
        if (body.insert(block).second)
          open.insert(open.end(), predecessors_[block].begin(), predecessors_[block].end());
      }
      for (const std::size_t block : body) ++depth[block];
    }
    return depth;
  }

  std::vector<int> finished;  // each block's place in a depth-first postorder, from 1

 private:
  void visit(std::size_t from) {
    seen_[from] = true;
    for (const std::size_t to : successors_of(blocks_, from)) {
      predecessors_[to].push_back(from);
      if (!seen_[to]) visit(to);
      if (finished[to] == 0) latches_[to].push_back(from);
    }
    finished[from] = ++count_;
  }

  const std::vector<BasicBlock>& blocks_;
  std::vector<std::vector<std::size_t>> predecessors_;
  std::map<std::size_t, std::vector<std::size_t>> latches_;  // by the loop's header
  std::vector<bool> seen_;
  int count_ = 0;
};

}  // namespace

std::vector<std::uint32_t> block_ranks(const std::vector<BasicBlock>& blocks) {
  const FlowGraph graph(blocks);
  const auto depths = graph.depths();
  std::vector<std::size_t> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t block) {
    return std::pair(depths[block], graph.finished[block]);
  });
  std::vector<std::uint32_t> ranks(blocks.size());
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

}  // namespace cldyno
