/* cldyno
workload    = "acosh"
description = "four an item"
global      = ["round_up(ceil_div(n, 4), WX)"]
local       = ["WX"]
tune.WX     = { default = "min(256, device.max_work_group)", values = [64, 128, 256, 512] }
*/
// An explicit vector calls the library's vector function, whatever the compiler makes of items.
// On a GPU the four are computed one after another, but arrive in one access.

__kernel void apply_acosh(__global const float4* restrict x, __global float4* restrict y, long n) {
  const long i = get_global_id(0);
  if (4 * i < n) y[i] = acosh(x[i]);
}
