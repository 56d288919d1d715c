/* cldyno
workload    = "modulate"
description = "sixteen, with vload16 and vstore16"
global      = ["round_up(ceil_div(width, 16), WX)", "round_up(height, WY)"]
local       = ["WX", "WY"]
tune.WX     = { default = 64, values = [16, 32, 64, 128, 256] }
tune.WY     = { default = 4, values = [1, 2, 4, 8] }
*/
// vload16 works at any address, which a kernel needs when it can't choose its rows' alignment.
// The price is that the compiler may no longer assume any, and some then move byte by byte.

__kernel void modulate(__global const uchar* restrict src, __global uchar* restrict dst, int width,
                       int height, long pitch) {
  const long x = 16 * get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  const long at = y * pitch + x;
  vstore16(vload16(0, src + at) >> (uchar)1, 0, dst + at);
}
