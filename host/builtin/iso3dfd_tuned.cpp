// The wave stencil as fast as we can make it on a CPU: how the threads share out the cache blocks.
#include <omp.h>

#include <atomic>

#include "builtin/iso3dfd_bricks.hpp"

namespace cldyno::bricks {
namespace {

// The blocks are numbered along z first, so that each finds its neighbour's planes in L2.
class Blocks {
 public:
  Blocks(const Call& call, const Stencil& stencil)
      : x_(stencil.nx, call.integer("BX"), 1),
        y_(stencil.ny, call.integer("BY"), side),
        z_(stencil.nz, call.integer("BZ"), side) {}

  [[nodiscard]] Index count() const { return x_.blocks * y_.blocks * z_.blocks; }

  [[nodiscard]] Block operator[](Index number) const {
    const Index x = number / z_.blocks % x_.blocks * x_.step;
    const Index y = number / z_.blocks / x_.blocks * y_.step;
    const Index z = number % z_.blocks * z_.step;
    return {x, y, z, x_.end(x), y_.end(y), z_.end(z)};
  }

 private:
  struct Axis {
    Axis(Index points, Index wanted, Index unit)
        : length(points),
          step((std::min(wanted, points) + unit - 1) / unit * unit),
          blocks((points + step - 1) / step) {}
    [[nodiscard]] Index end(Index start) const { return std::min(start + step, length); }

    Index length, step, blocks;
  };

  Axis x_, y_, z_;
};

// A thread has the same Share of the blocks in every step, so that they stay in its caches. One
// that has finished takes blocks from the far end of the others', so that a slow core delays no
// step.
struct alignas(128) Share {
  std::atomic<Index> taken = 0, stolen = 0;
};

template <class Memory>
void update_blocks(const Call& call) {
  const Stencil stencil(call, call.layout("prev").on_device());
  const Blocks blocks(call, stencil);
  // The fields are swapped after each step, so every other step starts where the last one ended,
  // with data that is still in cache. The order does not change the result.
  const bool backwards = std::less<const float*>()(stencil.next, stencil.prev);
  std::vector<Share> shares(static_cast<std::size_t>(omp_get_max_threads()));
#pragma omp parallel
  {
    const int threads = omp_get_num_threads();
    // Traced threads run at speeds that say nothing of the real ones, so they keep to their own.
    for (int turn = 0; turn < (Memory::traced ? 1 : threads); ++turn) {
      const int owner = (omp_get_thread_num() + turn) % threads;
      Share& share = shares[static_cast<std::size_t>(owner)];
      const Index first = blocks.count() * owner / threads;
      const Index count = blocks.count() * (owner + 1) / threads - first;
      for (Index own = 0; share.taken < count && share.taken++ < count; ++own) {
        const Index place = turn == 0 ? own : count - 1 - share.stolen++;
        const Block block = blocks[first + (backwards ? count - 1 - place : place)];
        Memory::with_vectors(
            [&]<class Width>(Width) { update_block<Width>(stencil, block, backwards); });
      }
    }
  }
}

}  // namespace
}  // namespace cldyno::bricks

namespace cldyno {

void iso3dfd_tuned(const Call& call) { bricks::update_blocks<Direct>(call); }
void trace_iso3dfd_tuned(const Call& call) { bricks::update_blocks<Traced>(call); }

}  // namespace cldyno
