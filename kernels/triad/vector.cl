/* cldyno
workload    = "triad"
description = "a float4 an item"
global      = ["round_up(ceil_div(n, 4), WX)"]
local       = ["WX"]
tune.WX     = { default = "min(256, device.max_work_group)", values = [64, 128, 256, 512, 1024] }
*/
// Sixteen bytes an access keep enough requests in flight to saturate a GPU's memory. The last
// vector may reach into the padding, which the buffers have up to a multiple of 128 bytes.

__kernel void triad(__global float4* restrict a, __global const float4* restrict b,
                    __global const float4* restrict c, long n) {
  const long i = get_global_id(0);
  if (4 * i < n) a[i] += b[i] * c[i];
}
