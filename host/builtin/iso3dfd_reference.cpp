// The wave equation's step in double precision. It shares nothing with the kernels: its arrays
// have no halo or padding, and it tests every neighbour against the edges.
#include <array>
#include <span>
#include <vector>

#include "builtin/registry.hpp"
#include "support/parallel.hpp"
#include "support/vectorised.hpp"

namespace cldyno {
namespace {

CLDYNO_VECTORISED void add_ring(std::span<double> sums, double weight,
                                std::array<const double*, 6> rows) {
#pragma omp simd
  for (std::size_t x = 0; x < sums.size(); ++x) {
    sums[x] +=
        weight * (rows[0][x] + rows[1][x] + rows[2][x] + rows[3][x] + rows[4][x] + rows[5][x]);
  }
}

void reference_step(const Call& call) {
  const Shape shape = call.common_shape({"next", "prev", "vel"}, 3);
  const std::int64_t nz = shape[0];
  const std::int64_t ny = shape[1];
  const std::int64_t nx = shape[2];
  const std::int64_t reach = call.common_shape({"coeff"}, 1)[0] - 1;
  auto* next = call.buffer<double>("next");
  const auto* prev = call.buffer<double>("prev");
  const auto* vel = call.buffer<float>("vel");
  const auto* coeff = call.buffer<float>("coeff");

  // A task takes a few rows through all planes, which keeps their neighbours in the cache.
  parallel_for(ny, 8, [=](std::int64_t first_y, std::int64_t end_y) {
    const std::vector<double> zeros(static_cast<std::size_t>(nx));
    std::vector<double> sums(zeros);
    std::vector<double> line(static_cast<std::size_t>(nx + 2 * reach));  // a row between zeros
    double* sum = sums.data();
    double* here = line.data() + reach;
    const auto row_at = [&](std::int64_t y, std::int64_t z) {
      return y >= 0 && y < ny && z >= 0 && z < nz ? prev + (z * ny + y) * nx : zeros.data();
    };
    const std::int64_t rows = end_y - first_y;
    for (std::int64_t row = 0; row < rows * nz; ++row) {
      const std::int64_t y = first_y + row % rows;
      const std::int64_t z = row / rows;
      std::copy_n(row_at(y, z), nx, here);
      for (std::int64_t x = 0; x < nx; ++x) sum[x] = coeff[0] * here[x];
      for (std::int64_t r = 1; r <= reach; ++r) {
        add_ring(sums, coeff[r],
                 {here - r, here + r, row_at(y - r, z), row_at(y + r, z), row_at(y, z - r),
                  row_at(y, z + r)});
      }
      for (std::int64_t x = 0, at = (z * ny + y) * nx; x < nx; ++x, ++at) {
        next[at] = 2 * here[x] - next[at] + vel[at] * sum[x];
      }
    }
  });
}

}  // namespace

Function iso3dfd_reference() {
  return {"iso3dfd",
          {writes("next", "double"), reads("prev", "double"), reads("vel", "float"),
           reads("coeff", "float")},
          reference_step};
}

}  // namespace cldyno
