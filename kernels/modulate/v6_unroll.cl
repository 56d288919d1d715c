/* cldyno
workload    = "modulate"
description = "v5 unrolled four times by hand"
global      = ["round_up(ceil_div(width, 16), WX)", "round_up(ceil_div(height, 16), WY)"]
local       = ["WX", "WY"]
tune.WX     = { default = 64, values = [16, 32, 64, 128, 256] }
tune.WY     = { default = 1, values = [1, 2, 4, 8] }
*/
// Four rows between two tests of the loop's condition give the device four independent loads to
// overlap. It gains only where the compiler has not unrolled the loop already.

#include "halve.h"

__kernel void modulate(__global const uchar* restrict src, __global uchar* restrict dst, int width,
                       int height, long pitch) {
  const long x = 16 * get_global_id(0), first = 16 * get_global_id(1);
  if (x >= width) return;
  const long end = min(first + 16, (long)height);
  long y = first;
  for (; y + 4 <= end; y += 4) {
    halve_as_floats(src, dst, y * pitch + x);
    halve_as_floats(src, dst, (y + 1) * pitch + x);
    halve_as_floats(src, dst, (y + 2) * pitch + x);
    halve_as_floats(src, dst, (y + 3) * pitch + x);
  }
  for (; y < end; ++y) halve_as_floats(src, dst, y * pitch + x);
}
