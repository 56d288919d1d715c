// The wave stencil as fast as we can make it on a CPU: the threads take cache blocks in turn.
#include <algorithm>

#include "builtin/iso3dfd.hpp"
#include "builtin/iso3dfd_bundles.hpp"
#include "builtin/iso3dfd_one_pass.hpp"
#include "support/pages.hpp"

namespace cldyno::blocks {
namespace {

template <class Memory>
void update_blocks(const Call& call) {
  const Stencil stencil(call);
  const Index block_x = std::min(call.integer("BX"), stencil.nx);
  const Index block_y = call.integer("BY");
  const Index block_z = call.integer("BZ");
  const bool one_pass = call.is_set("ONE_PASS");
  const bool deep = call.is_set("DEEP");
#pragma omp parallel
  {
    const auto scratch_bytes =
        static_cast<std::size_t>(block_x + line_floats) * bundle * deepest * sizeof(float);
    thread_local Pages scratch;
    if (scratch.bytes().size() < scratch_bytes) scratch = Pages(scratch_bytes);
#pragma omp for collapse(3) schedule(dynamic)
    for (Index z = 0; z < stencil.nz; z += block_z) {
      for (Index y = 0; y < stencil.ny; y += block_y) {
        for (Index x = 0; x < stencil.nx; x += block_x) {
          const Block block{x,
                            y,
                            z,
                            std::min(block_x, stencil.nx - x),
                            std::min(y + block_y, stencil.ny),
                            std::min(z + block_z, stencil.nz)};
          Memory::with_vectors([&]<class Width>(Width) {
            if (one_pass) return OnePassUpdater<Width>(stencil, block).update();
            BundleUpdater<Width>(stencil, scratch.as<float>()).update(block, deep);
          });
        }
      }
    }
  }
}

}  // namespace
}  // namespace cldyno::blocks

namespace cldyno {

void iso3dfd_tuned(const Call& call) { blocks::update_blocks<Direct>(call); }
void trace_iso3dfd_tuned(const Call& call) { blocks::update_blocks<Traced>(call); }

}  // namespace cldyno
