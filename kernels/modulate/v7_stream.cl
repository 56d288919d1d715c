/* cldyno
workload    = "modulate"
description = "the image as one stream, four pixels a word"
global      = ["round_up(ceil_div(pitch * height, 16 * CHUNK), WX)"]
local       = ["WX"]
tune.WX     = { default = "if(device.gpu, min(256, device.max_work_group), 1)", values = [1, 128, 256, 512] }
tune.CHUNK  = { default = "if(device.gpu, 1, 8192)", values = [1, 2, 4, 1024, 8192] }
tune.BYPASS = { default = "device.cpu && 2 * pitch * height > device.cache_bytes", values = [0, 1] }
*/
// Every pixel gets the same treatment, so rows don't matter: the image and its padding are one
// array. A 32-bit shift halves four pixels, once the bits that cross between them are masked off.
// A GPU takes one vector an item, and a CPU a long run. Where the image is larger than the cache,
// a CPU's stores bypass it, which saves fetching each line of `dst` only to overwrite it.

#if BYPASS && defined(__clang__)
#define STORE(value, p) __builtin_nontemporal_store(value, p)
#else
#define STORE(value, p) *(p) = (value)
#endif

__kernel void modulate(__global const uint4* restrict src, __global uint4* restrict dst, int height,
                       long pitch) {
  const long first = get_group_id(0) * (long)(WX * CHUNK);
  const long end = min(first + WX * CHUNK, pitch * height / 16);
  for (long i = first + get_local_id(0); i < end; i += WX)
    STORE(src[i] >> 1 & 0x7F7F7F7Fu, dst + i);
}
