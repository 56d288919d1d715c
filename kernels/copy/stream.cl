/* cldyno
workload    = "copy"
description = "16 bytes at a time"
global      = ["round_up(ceil_div(n, 16 * CHUNK), WX)"]
local       = ["WX"]
tune.WX     = { default = "if(device.gpu, min(256, device.max_work_group), 1)", values = [1, 128, 256, 512] }
tune.CHUNK  = { default = "if(device.gpu, 1, 8192)", values = [1, 2, 4, 1024, 8192] }
tune.BYPASS = { default = "device.cpu && 2 * n > device.cache_bytes", values = [0, 1] }
*/
// A GPU takes one vector an item, and a CPU a long run, with stores that bypass the cache where
// the arrays don't fit it. The last vector may reach into the buffers' padding.

#if BYPASS && defined(__clang__)
#define STORE(value, p) __builtin_nontemporal_store(value, p)
#else
#define STORE(value, p) *(p) = (value)
#endif

__kernel void copy(__global const uint4* restrict src, __global uint4* restrict dst, long n) {
  const long first = get_group_id(0) * (long)(WX * CHUNK);
  const long end = min(first + WX * CHUNK, (n + 15) / 16);
  for (long i = first + get_local_id(0); i < end; i += WX) STORE(src[i], dst + i);
}
