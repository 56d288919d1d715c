/* cldyno
workload    = "modulate"
description = "v4 over 16 rows an item"
global      = ["round_up(ceil_div(width, 16), WX)", "round_up(ceil_div(height, 16), WY)"]
local       = ["WX", "WY"]
tune.WX     = { default = 64, values = [16, 32, 64, 128, 256] }
tune.WY     = { default = 1, values = [1, 2, 4, 8] }
*/
// A sixteenth as many items, so that the cost of starting one is shared by 256 pixels. It helps
// where that cost is high. Each item now strides down the image, which a CPU's cache dislikes.

#include "halve.h"

__kernel void modulate(__global const uchar* restrict src, __global uchar* restrict dst, int width,
                       int height, long pitch) {
  const long x = 16 * get_global_id(0), first = 16 * get_global_id(1);
  if (x >= width) return;
  const long end = min(first + 16, (long)height);
  for (long y = first; y < end; ++y) halve_as_floats(src, dst, y * pitch + x);
}
