/* cldyno
workload    = "modulate"
description = "one byte an item, by shift"
global      = ["round_up(width, WX)", "round_up(height, WY)"]
local       = ["WX", "WY"]
tune.WX     = { default = 256, values = [16, 32, 64, 128, 256] }
tune.WY     = { default = 1, values = [1, 2, 4, 8] }
*/
// The plainest form. A work-item does so little that starting it can cost more than its work,
// unless the compiler packs neighbouring items into one vector instruction, as CPU runtimes try to.

__kernel void modulate(__global const uchar* restrict src, __global uchar* restrict dst, int width,
                       int height, long pitch) {
  const long x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  dst[y * pitch + x] = src[y * pitch + x] >> 1;
}
