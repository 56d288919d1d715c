/* cldyno
workload    = "triad"
description = "a long contiguous share a work-group"
global      = ["round_up(ceil_div(ceil_div(n, 16), CHUNK), WX)"]
local       = ["WX"]
tune.WX     = { default = "if(device.gpu, 64, 1)", values = [1, 64] }
tune.CHUNK  = { default = "if(device.gpu, 2, 4096)", values = [2, 64, 1024, 4096, 16384] }
*/
// A CPU runtime pays for every work-group, and its prefetchers like long streams. So a group takes
// CHUNK vectors an item, interleaved between its items so that a GPU's accesses still coalesce.

__kernel void triad(__global float16* restrict a, __global const float16* restrict b,
                    __global const float16* restrict c, long n) {
  const long first = get_group_id(0) * (long)(WX * CHUNK);
  const long end = min(first + WX * CHUNK, (n + 15) / 16);
  for (long i = first + get_local_id(0); i < end; i += WX) a[i] += b[i] * c[i];
}
