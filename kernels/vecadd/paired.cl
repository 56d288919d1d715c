/* cldyno
workload    = "vecadd"
description = "two an item"
global      = ["round_up(ceil_div(n, 2), WX)"]
local       = ["WX"]
tune.WX     = { default = "min(if(device.gpu, 256, 4096), device.max_work_group)", values = [64,
256, 1024, 4096] }
*/
// Sixteen bytes are the widest access of a GPU's item. With an odd n, the last one reaches into
// the buffers' padding.

__kernel void vecadd(__global const float4* restrict a, __global const float4* restrict b,
                     __global float4* restrict sum, long n) {
  const long i = get_global_id(0);
  if (2 * i < n) sum[i] = a[i] + b[i];
}
