/* cldyno
workload    = "iso3dfd"
description = "4_private_i, with each plane's tile in local memory"
global      = ["round_up(nx, WX)", "round_up(ny, WY)", "ceil_div(nz, PLANES)"]
local       = ["WX", "WY", "1"]
require     = ["PLANES >= 1"]
positional  = ["PLANES", "WY", "WX"]
tune.PLANES = { default = 16, values = [8, 16, 32, 64, 128] }
tune.WY     = { default = 8, values = [4, 8, 16, 32] }
tune.WX     = { default = 16, values = [8, 16, 32, 64] }
*/
// The 32 neighbours in a point's own plane are mostly other items' points. A work-group therefore
// puts its part of the plane, with a halo, into local memory once, and all read from there. That
// pays on a GPU whose local memory is faster than its L1 cache, and costs two barriers a plane.

__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void iso3dfd(
    __global float* restrict next, __global const float* restrict prev,
    __global const float* restrict vel, __constant float* coeff, int nx, int ny, int nz,
    int stride_y, long stride_z, long origin) {
  __local float tile[WY + 16][WX + 16];

  const int lx = get_local_id(0), ly = get_local_id(1);
  const int x0 = get_group_id(0) * WX, y0 = get_group_id(1) * WY, z0 = get_group_id(2) * PLANES;
  const bool inside = x0 + lx < nx && y0 + ly < ny;

  // Items outside the grid must reach the barriers too, and the first eight hold its halo. Beyond
  // that nothing is used, so any address will do.
#define IN_PLANE(i, j) (min(x0 + (i), nx + 7) + min(y0 + (j), ny + 7) * (long)stride_y)
  const long own = IN_PLANE(lx, ly);
  long plane = origin + z0 * stride_z;

  float c[9], line[17];
#pragma unroll
  for (int r = 0; r <= 8; ++r) c[r] = coeff[r];
#pragma unroll
  for (int i = 1; i <= 16; ++i) line[i] = prev[plane + own + (i - 9) * stride_z];

  for (int n = min(PLANES, nz - z0); n > 0; --n, plane += stride_z) {
#pragma unroll
    for (int i = 0; i < 16; ++i) line[i] = line[i + 1];
    line[16] = prev[plane + own + 8 * stride_z];

    tile[8 + ly][8 + lx] = line[8];
    for (int i = lx; i < 16; i += WX) {
      const int side = i < 8 ? i : i + WX;
      tile[8 + ly][side] = prev[plane + IN_PLANE(side - 8, ly)];
    }
    for (int j = ly; j < 16; j += WY) {
      const int side = j < 8 ? j : j + WY;
      tile[side][8 + lx] = prev[plane + IN_PLANE(lx, side - 8)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = c[0] * line[8];
#pragma unroll
    for (int r = 1; r <= 8; ++r) {
      sum +=
          c[r] * (line[8 + r] + line[8 - r] + tile[8 + ly][8 + lx + r] + tile[8 + ly][8 + lx - r] +
                  tile[8 + ly + r][8 + lx] + tile[8 + ly - r][8 + lx]);
    }
    const long at = plane + own;
    if (inside) next[at] = 2.0f * line[8] - next[at] + vel[at] * sum;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
