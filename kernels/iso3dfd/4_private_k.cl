/* cldyno
workload    = "iso3dfd"
description = "the same along x, the contiguous axis"
global      = ["round_up(ny, WY)", "round_up(nz, WZ)"]
local       = ["WY", "WZ"]
tune.WY     = { default = 16, values = [4, 8, 16, 32] }
tune.WZ     = { default = 8, values = [1, 2, 4, 8] }
*/
// This saves as many loads as marching along z does, and each item reads consecutive addresses,
// which suits a CPU. But on a GPU what counts is what neighbouring items read at the same moment.
// Here they are a whole row apart, so no access coalesces, and this variant is the slowest.

#include "march.h"

__kernel void iso3dfd(__global float* restrict next, __global const float* restrict prev,
                      __global const float* restrict vel, __constant float* coeff, int nx, int ny,
                      int nz, int stride_y, long stride_z, long origin) {
  const long y = get_global_id(0), z = get_global_id(1);
  if (y >= ny || z >= nz) return;
  march(next, prev, vel, coeff, origin + y * stride_y + z * stride_z, nx, 1, stride_y, stride_z);
}
