// The plain OpenMP variants of the wave stencil. Each changes one thing from the one before.
#include <algorithm>

#include "builtin/iso3dfd.hpp"
#include "builtin/registry.hpp"

namespace cldyno {
namespace {

// The stencil is passed by value, so that the compiler knows that no store changes it.
template <class Memory>
void update_row(const Stencil stencil, std::int64_t y, std::int64_t z) {
  const std::int64_t row = stencil.offset(0, y, z);
#pragma omp simd
  for (std::int64_t x = 0; x < stencil.nx; ++x) stencil.update<Memory>(row + x);
}

// This variant nests the loops in the order of the formula's indices. Each point is a plane away
// from the last, so every one of its loads touches another cache line.
template <class Memory>
void serial(const Call& call) {
  const Stencil stencil(call);
  Memory::with_vectors([stencil](auto) {
    for (std::int64_t x = 0; x < stencil.nx; ++x) {
      for (std::int64_t y = 0; y < stencil.ny; ++y) {
        for (std::int64_t z = 0; z < stencil.nz; ++z)
          stencil.update<Memory>(stencil.offset(x, y, z));
      }
    }
  });
}

// Vectors along z have to be gathered one lane at a time, so vectorising this loop gains little.
template <class Memory>
void simd(const Call& call) {
  const Stencil stencil(call);
  Memory::with_vectors([stencil](auto) {
    for (std::int64_t x = 0; x < stencil.nx; ++x) {
      for (std::int64_t y = 0; y < stencil.ny; ++y) {
#pragma omp simd
        for (std::int64_t z = 0; z < stencil.nz; ++z)
          stencil.update<Memory>(stencil.offset(x, y, z));
      }
    }
  });
}

template <class Memory>
void update_plane(const Stencil& stencil, std::int64_t z) {
  Memory::with_vectors([&](auto) {
    for (std::int64_t y = 0; y < stencil.ny; ++y) update_row<Memory>(stencil, y, z);
  });
}

// With x innermost a vector is one load, and every byte of a cache line is used.
template <class Memory>
void reordered(const Call& call) {
  const Stencil stencil(call);
  for (std::int64_t z = 0; z < stencil.nz; ++z) update_plane<Memory>(stencil, z);
}

// Planes are independent within a step.
template <class Memory>
void threaded(const Call& call) {
  const Stencil stencil(call);
#pragma omp parallel for schedule(static)
  for (std::int64_t z = 0; z < stencil.nz; ++z) update_plane<Memory>(stencil, z);
}

// A plane's rows are used again by the next 16 planes. With whole planes they have left the cache
// by then; a block that is narrow in y comes back to them while they are still there.
template <class Memory>
void blocked(const Call& call) {
  const Stencil stencil(call);
  const std::int64_t block_x = call.integer("BX");
  const std::int64_t block_y = call.integer("BY");
  const std::int64_t block_z = call.integer("BZ");
#pragma omp parallel for collapse(3) schedule(static)
  for (std::int64_t z0 = 0; z0 < stencil.nz; z0 += block_z) {
    for (std::int64_t y0 = 0; y0 < stencil.ny; y0 += block_y) {
      for (std::int64_t x0 = 0; x0 < stencil.nx; x0 += block_x) {
        Memory::with_vectors([&](auto) {
          Stencil part = stencil;
          part.next += x0;
          part.prev += x0;
          part.vel += x0;
          part.nx = std::min(block_x, stencil.nx - x0);
          for (std::int64_t z = z0; z < std::min(z0 + block_z, stencil.nz); ++z) {
            for (std::int64_t y = y0; y < std::min(y0 + block_y, stencil.ny); ++y)
              update_row<Memory>(part, y, z);
          }
        });
      }
    }
  }
}

}  // namespace

Stencil::Stencil(const Call& call)
    : Stencil(call, {call.integer("origin"), call.integer("stride_y"), call.integer("stride_z")}) {}

Stencil::Stencil(const Call& call, const Strides& strides)
    : Strides(strides),
      next(call.buffer<float>("next") + origin),
      prev(call.buffer<float>("prev") + origin),
      vel(call.buffer<float>("vel") + origin),
      nx(call.integer("nx")),
      ny(call.integer("ny")),
      nz(call.integer("nz")) {
  std::copy_n(call.buffer<float>("coeff"), coeff.size(), coeff.begin());
}

std::vector<Function> iso3dfd_kernels() {
  const std::vector<Parameter> parameters{writes("next", "float"),
                                          reads("prev", "float"),
                                          reads("vel", "float"),
                                          reads("coeff", "float"),
                                          takes("nx"),
                                          takes("ny"),
                                          takes("nz"),
                                          takes("stride_y"),
                                          takes("stride_z"),
                                          takes("origin")};
  return {{"iso3dfd_serial", parameters, serial<Direct>, serial<Traced>},
          {"iso3dfd_simd", parameters, simd<Direct>, simd<Traced>},
          {"iso3dfd_reordered", parameters, reordered<Direct>, reordered<Traced>},
          {"iso3dfd_threaded", parameters, threaded<Direct>, threaded<Traced>},
          {"iso3dfd_blocked", parameters, blocked<Direct>, blocked<Traced>},
          {"iso3dfd_tuned", parameters, iso3dfd_tuned, trace_iso3dfd_tuned, {1, 4, 4}}};
}

}  // namespace cldyno
