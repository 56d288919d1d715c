/* cldyno
workload    = "modulate"
description = "sixteen, through a uchar16 pointer"
global      = ["round_up(ceil_div(width, 16), WX)", "round_up(height, WY)"]
local       = ["WX", "WY"]
tune.WX     = { default = 64, values = [16, 32, 64, 128, 256] }
tune.WY     = { default = 4, values = [1, 2, 4, 8] }
*/
// Sixteen bytes are one full-width access on most devices, and the pointer's type promises the
// compiler that it is aligned. A row's last vector may reach into the padding that every row has.

__kernel void modulate(__global const uchar16* restrict src, __global uchar16* restrict dst,
                       int width, int height, long pitch) {
  const long x = 16 * get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  const long at = (y * pitch + x) / 16;
  dst[at] = src[at] >> (uchar)1;
}
