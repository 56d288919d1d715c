/* cldyno
workload    = "iso3dfd"
description = "each item marches along z, with that column in registers"
global      = ["round_up(nx, WX)", "round_up(ny, WY)"]
local       = ["WX", "WY"]
tune.WX     = { default = 32, values = [16, 32, 64, 128] }
tune.WY     = { default = 8, values = [1, 2, 4, 8] }
*/
// The z neighbours are the costly ones: each lies in another plane, far away in memory. An item
// that walks along z has seen all but one of them already. Items next to each other still read
// addresses next to each other, which is what a GPU needs. A CPU runs one item after another, so
// there each walks through memory a plane at a time, and the cache lines go to waste.

#include "march.h"

__kernel void iso3dfd(__global float* restrict next, __global const float* restrict prev,
                      __global const float* restrict vel, __constant float* coeff, int nx, int ny,
                      int nz, int stride_y, long stride_z, long origin) {
  const long x = get_global_id(0), y = get_global_id(1);
  if (x >= nx || y >= ny) return;
  march(next, prev, vel, coeff, origin + x + y * stride_y, nz, stride_z, 1, stride_y);
}
