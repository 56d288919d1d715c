/* cldyno
workload    = "vecadd"
description = "one complex value an item"
global      = ["round_up(n, WX)"]
local       = ["WX"]
tune.WX     = { default = "min(if(device.gpu, 256, 4096), device.max_work_group)", values = [64,
256, 1024, 4096] }
*/
// There is nothing to tune here. The kernel is the smallest part of a run, and the phases of the
// report show the rest: building it, and moving 24 bytes for every two additions.

__kernel void vecadd(__global const float2* restrict a, __global const float2* restrict b,
                     __global float2* restrict sum, long n) {
  const long i = get_global_id(0);
  if (i < n) sum[i] = a[i] + b[i];
}
